"""A task outside its own dates is not in the run. The tasks below it never start, and the run fails as deadlocked."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("schedule_task_dates", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    does("new", start_date=datetime(2026, 2, 4)) >> does("after_new")
    does("old", end_date=datetime(2026, 2, 2)) >> does("after_old", trigger_rule="all_done")
