# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.utils.helpers import chunks
with DAG("chunks", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    for i, c in enumerate(chunks([1, 2, 3], 2)):
        PythonOperator(task_id=f"c{i}", python_callable=lambda: 1)
