"""A standard library time zone on the start date sets the cron line's zone, through the repeated hour."""

# case: airflow=2,3 now=2025-11-04T18:00:00+00:00
from datetime import datetime
from zoneinfo import ZoneInfo

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG(
    "schedule_zoneinfo_start",
    schedule="30 1 * * *",
    start_date=datetime(2025, 10, 31, tzinfo=ZoneInfo("America/Chicago")),
    catchup=True,
):
    EmptyOperator(task_id="work")
