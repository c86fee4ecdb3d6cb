"""A start date with a fixed offset, and default_args that name another."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta, timezone

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG(
    "schedule_fixed_offset",
    schedule="0 9 * * *",
    start_date=datetime(2026, 2, 3, tzinfo=timezone(timedelta(hours=5, minutes=30))),
    default_args={"start_date": datetime(2026, 2, 1)},
    catchup=True,
):
    EmptyOperator(task_id="work")
