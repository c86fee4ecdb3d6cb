"""A sensor waits on the simulated clock, and hands on the value of its last poke."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.sensors.base import PokeReturnValue

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def minutes_past_noon():
    return int((pendulum.now("UTC") - pendulum.datetime(2026, 2, 5, 12)).total_seconds() // 60)


with DAG("sensor_moves_clock", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task.sensor(poke_interval=600, timeout=3600)
    def wait():
        return PokeReturnValue(is_done=minutes_past_noon() >= 25, xcom_value=minutes_past_noon())

    task(task_id="value")(lambda minutes: expect(minutes, 30))(wait())
