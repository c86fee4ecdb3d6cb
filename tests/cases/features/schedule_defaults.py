"""With no schedule given, Airflow 2 runs daily and catches up; Airflow 3 does not run."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG("schedule_defaults", start_date=datetime(2026, 2, 2)):
    EmptyOperator(task_id="work")
