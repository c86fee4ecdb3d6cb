"""Airflow 3 has no `DummyOperator`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.operators.dummy import DummyOperator
from airflow.sdk import DAG

with DAG("refused_dummy_operator", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    DummyOperator(task_id="work")
