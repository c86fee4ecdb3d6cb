"""A task may be a coroutine."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
import asyncio
from datetime import datetime

import airflow
from airflow.exceptions import AirflowSkipException
from airflow.sdk import DAG, task

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG("async_task", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task
    async def fetch(step):
        await asyncio.sleep(0)
        return act(step)

    task(task_id="result")(lambda value: expect(value, "ok"))(fetch("ok"))
    fetch("skip")
