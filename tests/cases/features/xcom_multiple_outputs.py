"""A dict is split into keys when asked, or when the annotation says that it is one."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from typing import TypedDict

import airflow
from airflow import DAG
from airflow.decorators import task

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


class Totals(TypedDict):
    rows: int


with DAG("xcom_multiple_outputs", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task
    def annotated() -> dict[str, int]:
        return {"rows": 1}

    @task
    def typed() -> Totals:
        return {"rows": 2}

    @task
    def plain():
        return {"rows": 3}

    @task(multiple_outputs=True)
    def number_keys():
        return {1: "a"}

    @task(multiple_outputs=True)
    def not_a_dict():
        return [1]

    totals = annotated()
    task(task_id="key_and_whole")(lambda rows, whole: expect([rows, whole], [1, {"rows": 1}]))(totals["rows"], totals)
    task(task_id="missing_key")(lambda value: expect(value, None))(totals["columns"])
    task(task_id="from_typed")(lambda rows: expect(rows, 2))(typed()["rows"])
    task(task_id="from_plain")(lambda rows: expect(rows, None))(plain()["rows"])
    number_keys()
    not_a_dict()
