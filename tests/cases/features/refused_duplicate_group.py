"""A group may not share a task's id."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.utils.task_group import TaskGroup

with DAG("refused_duplicate_group", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="load")
    with TaskGroup("load"):
        EmptyOperator(task_id="rows")
