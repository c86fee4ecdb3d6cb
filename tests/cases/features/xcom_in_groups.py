"""A pull from inside a group needs the whole task id, and a second push replaces the first or fails."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator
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


def push_twice(ti):
    ti.xcom_push(key="stage", value=1)
    ti.xcom_push(key="stage", value=2)


with DAG("xcom_in_groups", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    with TaskGroup("sales"):
        does("extract", "rows") >> reads(
            "pull",
            lambda c: [c["ti"].xcom_pull(task_ids=name) for name in ("extract", "sales.extract")],
            [None, "rows"],
        )
    twice = PythonOperator(task_id="twice", python_callable=push_twice)
    twice >> reads("last_push", lambda c: c["ti"].xcom_pull(task_ids="twice", key="stage"), 2, trigger_rule="all_done")
    reads("own_push", lambda c: c["ti"].xcom_push("note", [1]) or c["ti"].xcom_pull(key="note"), [1])
    does("above", "x") >> reads(
        "upstream_ids", lambda c: list(c["ti"].xcom_pull(task_ids=c["task"].upstream_task_ids)), ["x"]
    )
