"""Changing a pulled value does not change what the next task pulls."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


with DAG("xcom_is_a_copy", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    rows = task(task_id="rows")(lambda: [1])()
    task(task_id="changes")(lambda rows: rows.append(2))(rows) >> task(task_id="sees")(lambda rows: expect(rows, [1]))(
        rows
    )
