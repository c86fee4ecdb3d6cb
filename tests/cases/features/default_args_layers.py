"""A task's arguments beat its group's default_args, which beat the DAG's; unknown ones are ignored."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.utils.task_group import TaskGroup

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG(
    "default_args_layers",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"trigger_rule": "all_done", "retries": 1, "made_up": 1},
):
    broken = does("broken", "fail", retries=0)
    with TaskGroup("strict", default_args={"trigger_rule": "all_success"}) as strict:
        does("inherits")
        does("own", trigger_rule="one_failed")
    with TaskGroup("bare", prefix_group_id=False) as bare:
        reads("retries", lambda c: c["task"].retries, 1)
    broken >> [strict, bare]
