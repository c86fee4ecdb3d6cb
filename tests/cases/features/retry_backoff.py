"""Back-off doubles the delay up to `max_retry_delay`; a delay may be given in seconds."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

import airflow
import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator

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


def minutes_past_noon():
    return int((pendulum.now("UTC") - pendulum.datetime(2026, 2, 5, 12)).total_seconds() // 60)


with DAG("retry_backoff", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task(retries=3, retry_delay=600, retry_exponential_backoff=True, max_retry_delay=timedelta(minutes=15))
    def flaky(ti):
        act("ok" if ti.try_number == 4 else "fail")

    flaky() >> reads("waited", lambda c: 39 <= minutes_past_noon() <= 47, True)
