"""Nothing runs until the start date comes, and nothing after the end date."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 until=2026-02-10T06:00:00+00:00
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator

with DAG(
    "schedule_future_start",
    schedule="@daily",
    start_date=datetime(2026, 2, 7),
    end_date=datetime(2026, 2, 8),
    catchup=False,
):
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="work")
