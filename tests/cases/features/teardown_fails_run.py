"""A failed teardown fails the run only with `on_failure_fail_dagrun`."""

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


with DAG("teardown_fails_run", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    work = does("work")
    work >> on_day("quiet", 2, "fail").as_teardown()
    work >> on_day("loud", 3, "fail").as_teardown(on_failure_fail_dagrun=True)
