"""A changed default holds in every run, and a manual run's conf still wins over it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 param=limit=3 param=mode=quick manual=1 conf={"limit":4}
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.models.param import Param
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG(
    "params_option",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    params={"limit": Param(10, type="integer"), "mode": "full"},
):

    @task.branch
    def route(params):
        return f"{params['mode']}_{params['limit']}"

    route() >> [EmptyOperator(task_id=name) for name in ("full_10", "quick_3", "quick_4")]
