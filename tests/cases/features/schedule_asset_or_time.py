"""A schedule of assets or times still makes its timed runs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AssetOrTimeSchedule, CronTriggerTimetable

SCHEDULE = AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC"), assets=Asset("orders"))

with DAG("schedule_asset_or_time", schedule=SCHEDULE, start_date=datetime(2026, 2, 3), catchup=True):
    EmptyOperator(task_id="work")
