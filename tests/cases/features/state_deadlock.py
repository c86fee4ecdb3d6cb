"""A run in which nothing can start fails as deadlocked, unless an unfinished task depends on the past."""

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


with DAG("state_deadlock", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    does("absent", start_date=datetime(2026, 3, 1)) >> does("starved")
    on_day("load", 2, "fail", depends_on_past=True)
