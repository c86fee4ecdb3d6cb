"""A timedelta of a day, begun in a zone whose clocks then go forward."""

# case: airflow=2,3 now=2026-03-31T12:00:00+00:00
from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG(
    "schedule_timedelta_across_clock_change",
    schedule=timedelta(days=1),
    start_date=pendulum.datetime(2026, 3, 27, 9, tz="Europe/Berlin"),
    catchup=True,
):
    EmptyOperator(task_id="work")
