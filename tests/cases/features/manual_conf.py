"""Conf belongs to the manual run alone; it overrides params, and adds those that the DAG lacks."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 conf={"table":"orders","limit":3,"nested":{"dry":true}} manual=1
from datetime import datetime

import airflow
from airflow import DAG
from airflow.providers.standard.operators.python import PythonOperator, ShortCircuitOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


with DAG(
    "manual_conf",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    params={"limit": 10, "region": "eu"},
):
    by_hand = ShortCircuitOperator(task_id="has_conf", python_callable=lambda dag_run: dag_run.conf)
    by_hand >> [
        reads(
            "conf",
            lambda c: sorted(c["dag_run"].conf.items()),
            [("limit", 3), ("nested", {"dry": True}), ("table", "orders")],
        ),
        reads(
            "params",
            lambda c: sorted(c["params"].items()),
            [("limit", 3), ("nested", {"dry": True}), ("region", "eu"), ("table", "orders")],
        ),
        reads("over_task_params", lambda c: c["params"]["limit"], 3, params={"limit": 7}),
        renders("template", "{{ dag_run.conf['nested'].dry }} {{ params.limit }} {{ params.region }}", "True 3 eu"),
    ]
