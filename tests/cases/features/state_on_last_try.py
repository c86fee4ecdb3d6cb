"""A task gives up gently on its last try."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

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
    "state_on_last_try",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"retries": 2, "retry_delay": timedelta(seconds=60)},
):

    @task
    def by_max_tries(ti):
        act("skip" if ti.try_number > ti.max_tries else "fail")

    @task
    def by_retries(task, ti):
        act("ok" if ti.try_number == task.retries + 1 else "fail")

    by_max_tries()
    by_retries()
