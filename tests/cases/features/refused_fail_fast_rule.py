"""A DAG that fails fast allows no other trigger rule."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.operators.empty import EmptyOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


with DAG(
    "refused_fail_fast_rule",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    **{"fail_fast" if AIRFLOW_3 else "fail_stop": True},
):
    EmptyOperator(task_id="work", trigger_rule="all_done")
