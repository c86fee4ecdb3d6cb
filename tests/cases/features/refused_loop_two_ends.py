"""A loop's body must end in one task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task_group


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("refused_loop_two_ends", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def body():
        does("left")
        does("right")

    body.loop(max_iterations=2)
