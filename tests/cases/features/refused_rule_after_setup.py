"""The task after a setup must keep the default rule."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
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


with DAG("refused_rule_after_setup", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    does("create").as_setup() >> does("work", trigger_rule="all_done")
