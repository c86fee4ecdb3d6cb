"""With catch-up, a timedelta counts from the start date, not from midnight."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG(
    "schedule_timedelta_catchup", schedule=timedelta(hours=20), start_date=datetime(2026, 2, 2, 7, 15), catchup=True
):
    EmptyOperator(task_id="work")
