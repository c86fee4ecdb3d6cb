"""Task callbacks run, and what they store is there for later tasks."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models import Variable
from airflow.operators.python import PythonOperator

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


def note(name):
    return lambda context: Variable.set(name, str(context.get("exception") or "called"))


with DAG("state_callbacks_are_called", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    [
        does("good", on_success_callback=note("success")),
        does("bad", "fail", retries=1, on_retry_callback=note("retry"), on_failure_callback=[note("failure")]),
        does("idle", "skip", on_skipped_callback=note("skipped")),
    ] >> reads(
        "notes",
        lambda c: [Variable.get(name, None) for name in ("success", "retry", "failure", "skipped")],
        ["called", "planned", "planned", "called"],
        trigger_rule="all_done",
    )
