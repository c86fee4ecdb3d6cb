"""A backfill's range is narrowed to the times that the schedule names."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 backfill=2026-02-01T09:00:00+00:00,2026-02-03T09:00:00+00:00
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("backfill_unaligned", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    task.short_circuit(task_id="named")(lambda run_id: run_id == "backfill__2026-02-02T00:00:00+00:00")() >> does(
        "work"
    )
