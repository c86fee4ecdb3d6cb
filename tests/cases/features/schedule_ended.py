"""With no catch-up, a DAG whose end date has passed makes no run."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG(
    "schedule_ended", schedule="@daily", start_date=datetime(2026, 1, 1), end_date=datetime(2026, 1, 20), catchup=False
):
    EmptyOperator(task_id="work")
