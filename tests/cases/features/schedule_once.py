"""`@once` makes one run, at the start date, even with no catch-up."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 until=2026-02-09T00:00:00+00:00 manual=1
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator

with DAG("schedule_once", schedule="@once", start_date=datetime(2026, 1, 10, 5), catchup=False):
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="work")
