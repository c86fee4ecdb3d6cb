"""A preset, and the interval that a manual run infers from it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("schedule_preset_yearly", schedule="@yearly", start_date=datetime(2023, 3, 1), catchup=True):
    EmptyOperator(task_id="work")
