"""Airflow 3 has none of the module paths of 1.10."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.operators.python_operator import PythonOperator
from airflow.sdk import DAG

with DAG("refused_old_module", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonOperator(task_id="work", python_callable=print)
