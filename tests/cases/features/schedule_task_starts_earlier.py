"""A task's start date before the DAG's, and an end date in default_args."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG(
    "schedule_task_starts_earlier",
    schedule="@daily",
    start_date=datetime(2026, 2, 2),
    default_args={"end_date": datetime(2026, 2, 3)},
    catchup=True,
):
    EmptyOperator(task_id="early", start_date=datetime(2026, 1, 30))
    EmptyOperator(task_id="longer", end_date=datetime(2026, 2, 4))
