"""A task that depends on the past starts at its own start date, though the run before lacks it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("past_new_task", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    does("old")
    does("new", depends_on_past=True, start_date=datetime(2026, 2, 3))
