"""Edges to and from groups: empty ones, nested ones, and those that a decorated group returns."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task, task_group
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


with DAG("group_wiring", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    with TaskGroup("empty") as empty:
        pass
    does("a", "fail") >> empty >> does("after_empty")

    @task_group
    def returns_first():
        first = task(task_id="first")(act)("ok")
        first >> does("second", "fail")
        return first

    @task_group
    def returns_nothing():
        does("first") >> does("second", "fail")

    @task_group
    def returns_last():
        last = task(task_id="last", trigger_rule="all_done")(act)("ok")
        does("first") >> last
        return last

    returns_first() >> does("after_first")
    returns_nothing() >> does("after_all")
    does("b", "skip") >> returns_last()
    late = TaskGroup("late")
    does("early_member", task_group=late)
    does("c", "skip") >> late
    does("late_member", task_group=late)
