"""A result is passed inside containers and inside text, and a skipped task's is None."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException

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


with DAG("xcom_arguments", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    number = task(task_id="number")(lambda: 4)()
    skipped = task(task_id="skipped")(act)("skip")
    task(task_id="nested")(lambda value: expect(value, {"list": [4], "tuple": (4, 1)}))(
        {"list": [number], "tuple": (number, 1)}
    )
    number >> task(task_id="in_text")(lambda value: expect(value, "rows: 4"))(f"rows: {number}")
    task(task_id="from_skipped", trigger_rule="none_failed")(lambda a, b: expect([a, b], [4, None]))(number, skipped)
