"""`TUE#2` is each month's second Tuesday; months and days may be names in any case."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG(
    "schedule_cron_nth_weekday", schedule="30 8 * oct-dec,JAN TUE#2", start_date=datetime(2025, 9, 1), catchup=True
):
    EmptyOperator(task_id="work")
