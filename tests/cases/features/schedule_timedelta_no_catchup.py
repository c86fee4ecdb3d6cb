"""With no catch-up, Airflow 2 rounds a timedelta's runs; Airflow 3 counts from the moment of unpausing."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 until=2026-02-06T13:00:00+00:00
from datetime import datetime, timedelta

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG(
    "schedule_timedelta_no_catchup", schedule=timedelta(hours=7), start_date=datetime(2026, 1, 1, 0, 20), catchup=False
):
    EmptyOperator(task_id="work")
