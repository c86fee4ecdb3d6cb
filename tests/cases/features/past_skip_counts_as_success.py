"""`depends_on_past` lets a task follow a skip, but not a failure or a failure above it."""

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


def on_day(name, day, step, **options):
    """A task that does the step on one day of the month, and succeeds on the others."""
    return PythonOperator(
        task_id=name, python_callable=lambda logical_date: act(step if logical_date.day == day else "ok"), **options
    )


with DAG("past_skip_counts_as_success", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    on_day("skips", 2, "skip", depends_on_past=True)
    on_day("source", 3, "fail") >> does("blocked", depends_on_past=True)
