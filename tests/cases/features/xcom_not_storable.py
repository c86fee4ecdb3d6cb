"""A task fails if what it returns cannot be stored, unless it is told not to store it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from pathlib import Path

from airflow import DAG
from airflow.providers.standard.operators.python import PythonOperator


class Client:
    pass


with DAG("xcom_not_storable", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonOperator(task_id="object", python_callable=Client)
    PythonOperator(task_id="bytes", python_callable=lambda: b"raw")
    PythonOperator(task_id="path", python_callable=lambda: Path("out.csv"))
    PythonOperator(task_id="range", python_callable=lambda: range(3))
    PythonOperator(task_id="dict_keys", python_callable=lambda: {"a": 1}.keys())
    PythonOperator(task_id="pushed", python_callable=lambda ti: ti.xcom_push("client", Client()))
    PythonOperator(task_id="not_stored", python_callable=Client, do_xcom_push=False)
