# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator

with DAG("ti_log", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    PythonOperator(task_id="t", python_callable=lambda ti: ti.log.info("x"))
