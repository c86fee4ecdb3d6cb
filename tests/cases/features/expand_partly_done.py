"""What is gathered, and mapped over again, when some instances skip, fail or return nothing."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator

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


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("expand_partly_done", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    each = task(task_id="each")(act).expand(step=["a", "skip", None, "fail", "b"])
    task(task_id="gather", trigger_rule="all_done")(
        lambda values: expect([len(values), list(values), values[-1]], [2, ["a", "b"], "b"])
    )(each)
    task(task_id="again", trigger_rule="all_done")(act).expand(step=each)
    each >> [does(rule, trigger_rule=rule) for rule in ("all_success", "one_success", "one_failed", "none_skipped")]
