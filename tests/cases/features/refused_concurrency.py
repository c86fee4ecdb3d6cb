"""Airflow 3 has no `concurrency`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("refused_concurrency", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False, concurrency=4):
    EmptyOperator(task_id="work")
