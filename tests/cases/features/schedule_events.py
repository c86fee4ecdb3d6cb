"""Events are sorted, those before the start date are left out, and a manual run takes the last one's interval."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 until=2026-03-02T00:00:00+00:00
from datetime import datetime

import pendulum
from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.timetables.events import EventsTimetable

DATES = [
    pendulum.datetime(2026, 3, 1),
    pendulum.datetime(2026, 1, 20, 8, tz="America/Chicago"),
    pendulum.datetime(2025, 12, 1),
    pendulum.datetime(2026, 2, 2),
]

with DAG(
    "schedule_events",
    schedule=EventsTimetable(DATES, restrict_to_events=True),
    start_date=datetime(2026, 1, 1),
    catchup=True,
):
    EmptyOperator(task_id="work")
