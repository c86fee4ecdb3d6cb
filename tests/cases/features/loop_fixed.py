"""A loop with no condition runs its full count, and each iteration sees the last one's result."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

import airflow
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task, task_group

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


with DAG("loop_fixed", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def add_up(step):
        @task
        def add(step, *, loop):
            total = (loop.previous or 0) + step
            expect(total, step * loop.index)
            return total

        add(step)

    does("before") >> add_up.partial(step=5).loop(max_iterations=3) >> does("after")
