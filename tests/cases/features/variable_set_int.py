# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.models import Variable
with DAG("variable_set_int", start_date=datetime(2026, 2, 4), schedule="@daily", catchup=False):
    PythonOperator(task_id="t", python_callable=lambda: Variable.set("wm", 5))
    PythonOperator(task_id="d", python_callable=lambda: Variable.set("d", {"a": 1})) >> PythonOperator(task_id="r", python_callable=lambda: Variable.get("d", deserialize_json=True))
