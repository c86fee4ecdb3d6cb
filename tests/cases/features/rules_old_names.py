"""Airflow 2 still takes the old names of two rules."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.dummy_operator import DummyOperator
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("rules_old_names", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    does("skips", "skip") >> [
        DummyOperator(task_id=rule, trigger_rule=rule) for rule in ("dummy", "none_failed_or_skipped")
    ]
