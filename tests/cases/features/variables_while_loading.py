"""A Variable read while the file loads shapes the graph."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 var=tables=["orders","users"]
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models import Variable
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("variables_while_loading", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    for table in Variable.get("tables", deserialize_json=True):
        does(f"load_{table}")
