"""Generated from seed 1021."""
# case: now=2026-04-06T06:26:30+00:00 airflow=2,3 backfill=2026-02-13T09:00:00+00:00,2026-02-25T01:00:00+00:00
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.operators.empty import EmptyOperator


with DAG('timetable_1021', schedule='0 0 1 * 1', start_date=pendulum.datetime(2026, 3, 20, 9, tz='Europe/Berlin'), catchup=True):
    EmptyOperator(task_id='gate') >> EmptyOperator(task_id='work', end_date=pendulum.datetime(2026, 3, 29, 3, tz='Europe/Berlin')) >> EmptyOperator(task_id='last')
