"""Generated from seed 1001."""
# case: now=2026-03-09T17:53:30+00:00 airflow=2,3 until=2026-03-11T17:53:30+00:00
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator


with DAG('timetable_1001', schedule='@once', start_date=pendulum.datetime(2026, 3, 5, 16, tz='America/New_York'), catchup=True):
    LatestOnlyOperator(task_id='gate') >> EmptyOperator(task_id='work') >> EmptyOperator(task_id='last')
