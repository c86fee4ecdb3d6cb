"""A sensor pokes or reschedules."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.sensors.python import PythonSensor

with DAG("refused_sensor_mode", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonSensor(task_id="wait", python_callable=lambda: True, mode="defer")
