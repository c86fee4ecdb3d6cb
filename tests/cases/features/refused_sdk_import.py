"""Airflow 2 has no `airflow.sdk`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

from airflow.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("refused_sdk_import", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="work")
