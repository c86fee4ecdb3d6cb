"""Time, date, delta and weekday sensors, each with a moment that comes in time and one that does not."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

import airflow
import pendulum
from airflow import DAG
from airflow.sensors.date_time import DateTimeSensor
from airflow.sensors.time_delta import TimeDeltaSensor
from airflow.sensors.weekday import DayOfWeekSensor

AIRFLOW_3 = airflow.__version__.startswith("3")


if AIRFLOW_3:
    from airflow.providers.standard.sensors.time import TimeSensor
else:
    from airflow.sensors.time_sensor import TimeSensor

with DAG(
    "sensor_time_and_date",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"poke_interval": 600, "timeout": 1500, "soft_fail": True},
):
    TimeSensor(task_id="time_soon", target_time=pendulum.time(12, 15))
    TimeSensor(task_id="time_late", target_time=pendulum.time(23))
    DateTimeSensor(task_id="date_soon", target_time="{{ data_interval_end.add(hours=12, minutes=15) }}")
    DateTimeSensor(task_id="date_late", target_time=pendulum.datetime(2026, 2, 6))
    TimeDeltaSensor(task_id="delta_soon", delta=timedelta(hours=12, minutes=15))
    TimeDeltaSensor(task_id="delta_late", delta=timedelta(hours=23))
    DayOfWeekSensor(task_id="weekday_now", week_day="Thursday")
    DayOfWeekSensor(task_id="weekday_late", week_day="Friday")
