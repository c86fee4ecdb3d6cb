"""In a mapped group each instance follows its own parent, but for `one_failed` on Airflow 2."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task, task_group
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


with DAG("expand_group_depth_first", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def each(step):
        first = task(task_id="first")(act)(step)
        first >> does("on_failure", trigger_rule="one_failed")
        return task(task_id="second")(lambda value, ti: f"{value}{ti.map_index}")(first)

    results = each.expand(step=task(task_id="steps")(lambda: ["a", "skip", "fail", "b"])())
    task(task_id="gather", trigger_rule="all_done")(lambda values: expect(list(values), ["a0", "b3"]))(results)
