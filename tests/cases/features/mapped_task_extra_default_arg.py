"""On Airflow 2, a mapped @task fails when default_args holds a key that it does not take."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.decorators import task

with DAG("mapped_task_extra_default_arg", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False, default_args={"conn_id": "warehouse"}):
    @task
    def load(table):
        return table
    load.expand(table=["a", "b"])
