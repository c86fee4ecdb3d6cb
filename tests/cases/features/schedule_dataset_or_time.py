"""A schedule of datasets or times still makes its timed runs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

from airflow import DAG
from airflow.datasets import Dataset
from airflow.operators.empty import EmptyOperator
from airflow.timetables.datasets import DatasetOrTimeSchedule
from airflow.timetables.trigger import CronTriggerTimetable

SCHEDULE = DatasetOrTimeSchedule(
    timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC"), datasets=[Dataset("s3://lake/orders")]
)

with DAG("schedule_dataset_or_time", schedule=SCHEDULE, start_date=datetime(2026, 2, 3)):
    EmptyOperator(task_id="work")
