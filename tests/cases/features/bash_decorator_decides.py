"""The function of a `@task.bash` runs first, and can skip or fail the task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("bash_decorator_decides", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task.bash
    def command(logical_date):
        act({2: "skip", 3: "fail"}.get(logical_date.day, "ok"))
        return "true"

    command() >> does("after")
