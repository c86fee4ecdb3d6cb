"""Airflow 3 needs no start date for a cron line."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3 until=2026-02-06T12:00:00+00:00
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("schedule_no_start_date", schedule="0 3 * * *"):
    EmptyOperator(task_id="work")
