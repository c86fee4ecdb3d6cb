"""A run whose logical date is still to come starts no task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual-date=2026-02-09T00:00:00+00:00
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


with DAG("manual_future_date", schedule=None, start_date=datetime(2026, 2, 1)):
    does("work")
