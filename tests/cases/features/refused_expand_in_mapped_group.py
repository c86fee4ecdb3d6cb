"""A mapped group may not hold a mapped task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task, task_group
from airflow.exceptions import AirflowSkipException


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG("refused_expand_in_mapped_group", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def each(steps):
        task(act).expand(step=steps)

    each.expand(steps=[["ok"], ["ok"]])
