"""A delta trigger timetable runs at the start date, not one step after it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.timetables.trigger import DeltaTriggerTimetable

with DAG(
    "schedule_delta_trigger",
    schedule=DeltaTriggerTimetable(timedelta(days=2), interval=timedelta(hours=6)),
    start_date=datetime(2026, 1, 31, 4),
    catchup=True,
):
    EmptyOperator(task_id="work")
