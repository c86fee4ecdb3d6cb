"""A branch skips a teardown that is its child, as it does any other."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("teardown_after_branch", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    create = does("create")
    route = BranchPythonOperator(task_id="route", python_callable=lambda: "left")
    create >> route >> [does("left"), does("right"), does("delete").as_teardown(setups=create)]
