"""A mapped PythonOperator ignores a key of default_args that it does not take."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator

with DAG("mapped_operator_extra_default_arg", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False, default_args={"conn_id": "warehouse"}):
    PythonOperator.partial(task_id="load", python_callable=lambda table: table).expand(op_args=[["a"], ["b"]])
