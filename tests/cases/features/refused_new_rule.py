"""Airflow 2 has no `all_done_min_one_success`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("refused_new_rule", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="work", trigger_rule="all_done_min_one_success")
