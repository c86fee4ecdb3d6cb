"""`days_ago` counts from the simulated midnight."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.utils.dates import days_ago

with DAG("schedule_days_ago", schedule_interval="0 6 * * *", start_date=days_ago(3)):
    EmptyOperator(task_id="work")
