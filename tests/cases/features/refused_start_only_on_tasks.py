"""A DAG that catches up needs a start date of its own; its tasks' do not count."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG("refused_start_only_on_tasks", schedule="@daily", catchup=True):
    EmptyOperator(task_id="old", start_date=datetime(2026, 2, 2)) >> EmptyOperator(
        task_id="new", start_date=datetime(2026, 2, 4)
    )
