"""A teardown runs after failed work, not after a failed or skipped setup, and does not decide the run's state."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import setup, teardown
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator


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


with DAG("teardown_basics", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @setup
    def create(logical_date):
        act({3: "fail", 4: "skip"}.get(logical_date.day, "ok"))

    @teardown
    def delete():
        pass

    created, deleted = create(), delete()
    created >> on_day("work", 2, "fail") >> deleted
    created >> deleted
