"""Airflow 3 has no `provide_context`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG

with DAG("refused_provide_context", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonOperator(task_id="work", python_callable=print, provide_context=True)
