"""A manual run that depends on the past looks back at the scheduled run before it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
from datetime import datetime

from airflow import DAG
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


with DAG("manual_depends_on_past", schedule="@daily", start_date=datetime(2026, 2, 4), catchup=True):
    does("broken", "fail", depends_on_past=True)
    does("fine", depends_on_past=True)
