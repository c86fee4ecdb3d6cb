"""Two failed runs in a row pause the DAG; one does not."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG(
    "schedule_consecutive_failures",
    schedule="@daily",
    start_date=datetime(2026, 1, 28),
    catchup=True,
    max_consecutive_failed_dag_runs=2,
):

    @task
    def load(logical_date):
        act("fail" if logical_date.day in (28, 30, 31) else "ok")

    load()
