"""A task marks another one skipped by hand."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator
from airflow.utils.state import State


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("state_set_by_a_task", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task
    def cancel(dag_run):
        dag_run.get_task_instance("later").set_state(State.SKIPPED)

    cancel() >> does("middle") >> does("later") >> does("last")
