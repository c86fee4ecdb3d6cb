"""The ways to call `xcom_pull`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator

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


def pulls(name, options, *wanted):
    def pull(context):
        value = context["ti"].xcom_pull(**options)
        return value if value is None or isinstance(value, (str, int)) else list(value)

    return reads(name, pull, *wanted)


with DAG("xcom_pull_forms", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    first = PythonOperator(task_id="first", python_callable=lambda ti: ti.xcom_push(key="rows", value=7) or "one")
    each = task(task_id="each")(act).expand(step=["a", "b"])
    (
        first
        >> does("second", "two")
        >> does("silent", None)
        >> each
        >> [
            pulls("one_task", {"task_ids": "first"}, "one"),
            pulls("by_key", {"task_ids": "first", "key": "rows"}, 7),
            pulls("key_alone", {"key": "rows"}, 7, None),
            pulls("list_of_one", {"task_ids": ["first"]}, ["one"]),
            pulls("in_given_order", {"task_ids": ["second", "first"]}, ["two", "one"]),
            pulls("with_a_gap", {"task_ids": ["first", "silent", "second"]}, ["one", "two"], ["one", None, "two"]),
            pulls("nothing", {"task_ids": "silent"}, None),
            pulls("default", {"task_ids": "silent", "default": "fallback"}, "fallback", None),
            pulls("default_in_list", {"task_ids": ["silent"], "default": "fallback"}, [], [None]),
            pulls("no_such_task", {"task_ids": "missing"}, None),
            pulls("mapped", {"task_ids": "each"}, ["a", "b"]),
            pulls("mapped_index", {"task_ids": "each", "map_indexes": 1}, "b"),
            pulls("mapped_indexes", {"task_ids": "each", "map_indexes": [1, 0]}, ["b", "a"]),
            pulls("mapped_in_list", {"task_ids": ["each", "first"]}, ["a", "b", "one"]),
        ]
    )
