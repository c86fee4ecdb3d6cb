# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator

with DAG("schedule_interval_attr", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    PythonOperator(task_id="t", python_callable=lambda dag: dag.schedule_interval)
    PythonOperator(task_id="j", python_callable=lambda x: x, op_args=["{{ dag.schedule_interval }}"])
