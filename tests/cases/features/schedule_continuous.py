"""The first run of `@continuous` covers the time from the start date to now."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG(
    "schedule_continuous", schedule="@continuous", start_date=datetime(2026, 2, 1), max_active_runs=1, catchup=False
):
    EmptyOperator(task_id="work")
