"""`chain` pairs lists, so they must be of one length."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models.baseoperator import chain
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("refused_chain_lengths", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    chain([does("a"), does("b")], [does("c"), does("d"), does("e")])
