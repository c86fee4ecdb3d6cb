"""There is no such weekday."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.sensors.weekday import DayOfWeekSensor

with DAG("refused_weekday", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    DayOfWeekSensor(task_id="wait", week_day="Thu")
