"""A sensor that catches its own timeout, and one that backs off."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSensorTimeout
from airflow.providers.standard.sensors.python import PythonSensor

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


class Lenient(PythonSensor):
    def execute(self, context):
        try:
            return super().execute(context)
        except AirflowSensorTimeout:
            return "gave up"


with DAG("sensor_subclasses", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    lenient = Lenient(
        task_id="lenient",
        python_callable=lambda: False,
        poke_interval=timedelta(minutes=1),
        timeout=timedelta(seconds=150),
    )
    task(task_id="result")(lambda value: expect(value, "gave up"))(lenient.output)
    PythonSensor(
        task_id="backs_off",
        python_callable=lambda: False,
        exponential_backoff=True,
        max_wait=600,
        timeout=3600,
        soft_fail=True,
    )
    PythonSensor(
        task_id="execution_timeout",
        python_callable=lambda: False,
        execution_timeout=timedelta(minutes=10),
        soft_fail=True,
    )
