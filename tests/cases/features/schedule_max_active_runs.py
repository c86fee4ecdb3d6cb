"""Runs that cannot finish count toward `max_active_runs`, and no more are made."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def on_day(name, day, step, **options):
    """A task that does the step on one day of the month, and succeeds on the others."""
    return PythonOperator(
        task_id=name, python_callable=lambda logical_date: act(step if logical_date.day == day else "ok"), **options
    )


with DAG(
    "schedule_max_active_runs", schedule="@daily", start_date=datetime(2026, 1, 28), catchup=True, max_active_runs=2
):
    on_day("load", 29, "fail", depends_on_past=True) >> EmptyOperator(task_id="report")
