"""`try_number` counts from 1, and a task has one try more than it has retries."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def succeed_on(attempt, ti):
    act("ok" if ti.try_number == attempt else "fail")


with DAG(
    "retry_counts",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=1)},
):
    for attempt in (1, 3, 4):
        PythonOperator(task_id=f"try_{attempt}", python_callable=succeed_on, op_args=[attempt])
    PythonOperator(task_id="no_retries", python_callable=succeed_on, op_args=[2], retries=0)
    reads("max_tries", lambda c: c["ti"].max_tries, 2)
