"""A task with no parents runs, whatever its rule."""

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


with DAG("rules_without_parents", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    for rule in ("all_failed", "one_failed", "one_success", "all_skipped", "none_failed_min_one_success", "one_done"):
        does(rule, trigger_rule=rule)
