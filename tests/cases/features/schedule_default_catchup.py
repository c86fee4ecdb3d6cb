"""Catch-up is on by default in Airflow 2 and off in Airflow 3."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("schedule_default_catchup", schedule="@daily", default_args={"start_date": datetime(2026, 2, 1)}):
    EmptyOperator(task_id="work")
