"""Airflow 3 has no `schedule_interval`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("refused_schedule_interval", schedule_interval="@daily", start_date=datetime(2026, 2, 1)):
    EmptyOperator(task_id="work")
