"""An empty operator that has a callback or an outlet goes to a worker like any other task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


if AIRFLOW_3:
    from airflow.sdk import Asset
else:
    from airflow.datasets import Dataset as Asset

with DAG("empty_with_outlets", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="with_outlet", outlets=[Asset("s3://lake/orders")], pre_execute=lambda context: act("skip"))
    EmptyOperator(task_id="with_callback", on_success_callback=print, pre_execute=lambda context: act("skip"))

    @task(outlets=[Asset("s3://lake/users")])
    def annotate(outlet_events):
        outlet_events[Asset("s3://lake/users")].extra = {"rows": 3}

    annotate()
