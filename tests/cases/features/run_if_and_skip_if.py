"""Conditions on a task, alone and stacked."""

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


with DAG("run_if_and_skip_if", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task.run_if(lambda context: context["logical_date"].day % 2 == 0)
    @task
    def even_days():
        pass

    @task.skip_if(lambda context: context["ds"] == "2026-02-02")
    @task.run_if(lambda context: context["logical_date"].day < 4, skip_message="too late")
    @task
    def third_only():
        pass

    even_days() >> does("after")
    third_only()
