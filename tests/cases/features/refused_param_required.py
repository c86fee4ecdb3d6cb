"""A scheduled DAG's params need defaults."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.models.param import Param
from airflow.operators.empty import EmptyOperator

with DAG(
    "refused_param_required",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    params={"size": Param(type="integer")},
):
    EmptyOperator(task_id="work")
