# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.operators.empty import EmptyOperator
with DAG("weight_typo", start_date=datetime(2026, 2, 4), schedule="0 0 * * *", catchup=False): EmptyOperator(task_id="a", pool_slots=0)
