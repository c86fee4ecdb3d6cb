"""With both a day of the month and a weekday, either one makes a run; 7 is Sunday."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("schedule_cron_day_or_weekday", schedule="0 0 15 * 7", start_date=datetime(2026, 1, 8), catchup=True):
    EmptyOperator(task_id="work")
