"""A DAG that waits for datasets has no scheduled runs, and can be triggered by hand."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2 manual=1
from datetime import datetime

import airflow
from airflow import DAG
from airflow.datasets import Dataset
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG(
    "schedule_on_datasets",
    schedule=[Dataset("s3://lake/orders"), Dataset("s3://lake/users")],
    start_date=datetime(2026, 2, 1),
):
    reads("no_events", lambda c: dict(c["triggering_dataset_events"]), {})
