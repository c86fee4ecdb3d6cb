# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.python import PythonOperator
def f(ti):
    if ti.try_number == 1:
        ti.task.retries = 0
        raise ValueError
with DAG("stop_retries", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    PythonOperator(task_id="t", python_callable=f, retries=1, retry_delay=timedelta(0))
