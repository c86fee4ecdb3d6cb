"""A sixth field is seconds, and comes last."""

# case: airflow=2,3 now=2026-02-05T12:01:10+00:00
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG("schedule_cron_seconds", schedule="* * * * * 15,45", start_date=datetime(2026, 2, 5, 11, 59), catchup=True):
    EmptyOperator(task_id="work")
