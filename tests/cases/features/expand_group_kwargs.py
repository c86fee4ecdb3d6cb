"""A group expanded over keywords, over nothing, and pulls by hand inside one."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task, task_group
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator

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


with DAG("expand_group_kwargs", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def each(step, label):
        first = task(task_id="first")(lambda step, label: act(step) + label)(step, label)

        @task
        def pulled(ti):
            expect(str(ti.xcom_pull(task_ids="each.first")) == "ok!", False, True)

        first >> pulled()

    @task_group
    def never(step):
        task(act)(step) >> does("anyway", trigger_rule="all_done")

    each.expand_kwargs([{"step": "ok", "label": "!"}, {"step": "skip", "label": "?"}])
    never.expand(step=task(task_id="nothing")(lambda: [])())
