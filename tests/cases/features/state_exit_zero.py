"""A task that calls `sys.exit(0)` succeeds on Airflow 2 and fails on Airflow 3."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import sys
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


with DAG("state_exit_zero", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonOperator(task_id="exits", python_callable=lambda: sys.exit(0)) >> does("after")
