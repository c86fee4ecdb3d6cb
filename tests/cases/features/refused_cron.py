"""There is no hour 25."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("refused_cron", schedule="0 25 * * *", start_date=datetime(2026, 2, 1)):
    EmptyOperator(task_id="work")
