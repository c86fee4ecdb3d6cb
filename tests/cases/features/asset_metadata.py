"""A task that yields metadata runs to its end."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

import airflow
from airflow.exceptions import AirflowSkipException
from airflow.sdk import DAG, Asset, Metadata, task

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


ORDERS = Asset("orders")

with DAG("asset_metadata", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task(outlets=[ORDERS])
    def produce(step):
        yield Metadata(ORDERS, {"rows": 3})
        return act(step)

    task(task_id="result")(lambda value: expect(value, "ok"))(produce("ok"))
    produce("fail")
