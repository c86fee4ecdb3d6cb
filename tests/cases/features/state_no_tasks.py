"""A run with no tasks succeeds."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG

dag = DAG("state_no_tasks", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False)
