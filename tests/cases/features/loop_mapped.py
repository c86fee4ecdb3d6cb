"""A mapped task in a loop expands anew in each iteration."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task, task_group


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


def three_of_them(*, loop):
    return len(loop.result) == 3


with DAG("loop_mapped", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def widen():
        @task
        def items(*, loop):
            return ["ok"] * (loop.index + 1)

        task(act).expand(step=items())

    widen.loop(max_iterations=4, until=three_of_them) >> does("after")
