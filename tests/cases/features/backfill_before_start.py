"""A backfill includes both ends of its range, and may reach back before the start date."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 backfill=2026-01-10T00:00:00+00:00,2026-01-12T00:00:00+00:00 manual=1
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("backfill_before_start", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    LatestOnlyOperator(task_id="latest") >> does("deploy")
    task.short_circuit(task_id="is_backfill")(lambda dag_run: dag_run.run_type == "backfill")() >> does("repair")
