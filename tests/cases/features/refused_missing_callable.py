"""A Python operator needs something to call, not what a call returned."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.python import PythonOperator

with DAG("refused_missing_callable", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonOperator(task_id="work", python_callable=print("loading"))
