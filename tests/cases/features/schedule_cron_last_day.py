"""`L` is the month's last day, which in 2024 includes 29 February."""

# case: airflow=2,3 now=2024-04-02T12:00:00+00:00
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("schedule_cron_last_day", schedule="0 6 L * *", start_date=datetime(2023, 12, 15), catchup=True):
    EmptyOperator(task_id="work")
