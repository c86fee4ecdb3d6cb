"""A map index template that cannot be rendered."""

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


with DAG("expand_index_template", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    task(task_id="unlabelled", map_index_template="{{ label }}")(act).expand(step=["ok", "skip"])
