"""A schedule's step must be positive."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG("refused_zero_interval", schedule=timedelta(0), start_date=datetime(2026, 2, 1)):
    EmptyOperator(task_id="work")
