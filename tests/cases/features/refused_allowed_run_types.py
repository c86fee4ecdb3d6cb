"""A DAG with a schedule must allow scheduled runs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG(
    "refused_allowed_run_types",
    schedule="@daily",
    start_date=datetime(2026, 2, 2),
    catchup=True,
    allowed_run_types=["manual"],
):
    EmptyOperator(task_id="work")
