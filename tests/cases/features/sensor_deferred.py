"""A deferred sensor moves the clock to its moment."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
import pendulum
from airflow import DAG
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.date_time import DateTimeSensorAsync

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def minutes_past_noon():
    return int((pendulum.now("UTC") - pendulum.datetime(2026, 2, 5, 12)).total_seconds() // 60)


with DAG("sensor_deferred", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    DateTimeSensorAsync(task_id="wait", target_time="2026-02-05T14:00:30+00:00") >> reads(
        "clock", lambda c: minutes_past_noon(), 120
    )
