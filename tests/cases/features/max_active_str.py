# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.empty import EmptyOperator
with DAG("max_active_str", start_date=datetime(2026, 2, 4), schedule="0 0 * * *", catchup=False, max_active_runs="1"): EmptyOperator(task_id="a")
