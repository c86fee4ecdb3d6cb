"""Airflow 3 has no `none_failed_or_skipped`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("refused_old_rule", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="work", trigger_rule="none_failed_or_skipped")
