"""A loop stops when its condition holds, and fails at its limit or when its body does."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, LoopDecision, task, task_group


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


def enough(*, loop):
    return LoopDecision(stop=loop.result >= 4, reason=f"{loop.result} so far")


with DAG("loop_until", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task_group
    def grow():
        @task
        def step(*, loop, logical_date):
            act({(4, 2): "fail", (5, 2): "skip"}.get((logical_date.day, loop.index), "ok"))
            return (loop.previous or 0) + (2 if logical_date.day == 2 else 1)

        does("prepare") >> step()

    grow.loop(max_iterations=3, until=enough) >> does("after")
