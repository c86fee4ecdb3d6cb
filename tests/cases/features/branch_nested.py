"""Branches within branches, joined at two levels."""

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


with DAG("branch_nested", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    outer = BranchPythonOperator(
        task_id="outer", python_callable=lambda logical_date: "inner" if logical_date.day < 4 else "plain"
    )
    inner = BranchPythonOperator(
        task_id="inner", python_callable=lambda logical_date: "left" if logical_date.day == 2 else []
    )
    inner_join, join = (
        does("inner_join", trigger_rule="none_failed_min_one_success"),
        does("join", trigger_rule="none_failed_min_one_success"),
    )
    outer >> inner >> [does("left"), does("right")] >> inner_join >> join
    outer >> does("plain") >> join
    join >> does("always_last", trigger_rule="all_done")
