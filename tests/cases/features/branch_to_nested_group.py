"""Choosing a group follows its roots, nested ones included."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator
from airflow.utils.task_group import TaskGroup


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("branch_to_nested_group", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    with TaskGroup("outer") as outer:
        does("root") >> does("leaf")
        with TaskGroup("inner"):
            does("root")

    @task.branch
    def route(logical_date):
        return {2: "outer", 3: "outer.inner", 4: ["outer.root", "plain"]}.get(logical_date.day, "plain")

    route() >> [outer, does("plain")]
