"""A run that waits past `dagrun_timeout` fails, and its unfinished tasks are skipped; on Airflow 2, only those that had begun."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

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


with DAG(
    "timeout_dagrun",
    schedule="@daily",
    start_date=datetime(2026, 2, 2),
    catchup=True,
    dagrun_timeout=timedelta(minutes=10),
):
    (
        does("first")
        >> on_day("flaky", 3, "fail", retries=1, retry_delay=timedelta(hours=1))
        >> does("clean", trigger_rule="all_done")
    )
