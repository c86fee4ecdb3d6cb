"""A task needs the setups above it to succeed, even through a parent that runs regardless."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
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


def on_day(name, day, step, **options):
    """A task that does the step on one day of the month, and succeeds on the others."""
    return PythonOperator(
        task_id=name, python_callable=lambda logical_date: act(step if logical_date.day == day else "ok"), **options
    )


with DAG("teardown_far_setup", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    create = on_day("create", 3, "fail")
    (
        create
        >> does("first")
        >> does("anyway", trigger_rule="all_done")
        >> does("last")
        >> does("delete").as_teardown(setups=create)
    )
