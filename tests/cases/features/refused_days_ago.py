"""Airflow 3 has no `days_ago`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from airflow.utils.dates import days_ago

with DAG("refused_days_ago", schedule="@daily", start_date=days_ago(1)):
    EmptyOperator(task_id="work")
