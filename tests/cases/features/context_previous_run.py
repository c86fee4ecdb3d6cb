"""A task asks how the run before it ended."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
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


with DAG("context_previous_run", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    on_day("load", 3, "fail")

    @task.branch
    def last_run(ti):
        previous = ti.get_previous_dagrun()
        return "first" if previous is None else "failed" if previous.state == "failed" else "fine"

    last_run() >> [EmptyOperator(task_id=name) for name in ("first", "failed", "fine")]
