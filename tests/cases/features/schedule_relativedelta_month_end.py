"""A month after 31 October is 30 November, and later runs never get the 31st back."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from dateutil.relativedelta import relativedelta

with DAG(
    "schedule_relativedelta_month_end",
    schedule=relativedelta(months=1),
    start_date=datetime(2025, 10, 31),
    catchup=True,
):
    EmptyOperator(task_id="work")
