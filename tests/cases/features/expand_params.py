# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator

with DAG("expand_params", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    PythonOperator.partial(task_id="t", python_callable=lambda params: params["a"]).expand(params=[{"a": 1}])
