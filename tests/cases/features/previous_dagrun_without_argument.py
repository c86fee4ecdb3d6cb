"""DagRun.get_previous_dagrun is a static method on 2.11, so a call with no argument fails."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime
from airflow import DAG
from airflow.decorators import task

with DAG("previous_dagrun_without_argument", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    @task
    def status(dag_run=None):
        dag_run.get_previous_dagrun()
    status()
