"""A trigger timetable's interval reaches back from each run."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.timetables.trigger import CronTriggerTimetable

with DAG(
    "schedule_trigger_with_interval",
    schedule=CronTriggerTimetable("0 18 * * 5", timezone="Asia/Tokyo", interval=timedelta(days=4, hours=9)),
    start_date=datetime(2026, 1, 15),
    catchup=True,
):
    EmptyOperator(task_id="work")
