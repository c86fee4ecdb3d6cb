# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator
import uuid
from datetime import date
with DAG("xcom_unstorable", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    PythonOperator(task_id="uuid", python_callable=lambda: uuid.UUID(int=1))
    PythonOperator(task_id="date_key", python_callable=lambda: {date(2026, 1, 1): 1})
    PythonOperator(task_id="tuple_key", python_callable=lambda: {(1, 2): 1})
    PythonOperator(task_id="nan", python_callable=lambda: {"mean": float("nan")})
