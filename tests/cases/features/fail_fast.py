"""One failure skips every task that has not finished, except teardowns. With its leaves skipped, the run succeeds."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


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
    "fail_fast",
    schedule="@daily",
    start_date=datetime(2026, 2, 2),
    catchup=True,
    **{"fail_fast" if AIRFLOW_3 else "fail_stop": True},
):
    create = does("create")
    create >> on_day("a_breaks", 3, "fail") >> does("a_next")
    create >> does("b_first") >> does("b_next") >> does("delete").as_teardown(setups=create)
