"""A decorated task or group that is called again gets a numbered id."""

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


with DAG("repeated_task_names", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    work = task(act)

    @task_group
    def pair():
        work("ok") >> work("skip")

    work("ok") >> work("fail") >> work.override(task_id="renamed", trigger_rule="all_done")("ok") >> pair() >> pair()
