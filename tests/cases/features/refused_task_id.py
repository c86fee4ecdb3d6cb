"""A task id may not hold a space."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG("refused_task_id", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="load rows")
