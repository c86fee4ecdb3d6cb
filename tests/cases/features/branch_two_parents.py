"""A task that one branch leaves out is skipped, though another branch chooses it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import BranchPythonOperator, PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("branch_two_parents", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    shared = does("shared", trigger_rule="one_success")
    BranchPythonOperator(task_id="chooses", python_callable=lambda: "shared") >> shared
    BranchPythonOperator(task_id="refuses", python_callable=lambda: "other") >> [shared, does("other")]
