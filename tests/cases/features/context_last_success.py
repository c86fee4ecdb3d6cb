"""The interval of the last run that succeeded passes over a failed one."""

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


with DAG("context_last_success", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    on_day("load", 3, "fail")

    @task.branch
    def since(prev_data_interval_start_success=None, prev_start_date_success=None):
        assert bool(prev_start_date_success) == bool(prev_data_interval_start_success)
        return f"day_{prev_data_interval_start_success.day}" if prev_data_interval_start_success else "never"

    since() >> [EmptyOperator(task_id=name) for name in ("never", "day_2", "day_3", "day_4")]
