"""Conf that breaks a task's own param fails that task alone."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 conf={"size":50}
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models.param import Param
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("params_task_validation", schedule=None):
    does("small_only", params={"size": Param(1, type="integer", maximum=10)}) >> does("after")
    does("any_size", params={"size": Param(1, type="integer")})
