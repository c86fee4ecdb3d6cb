"""Generated from seed 1011."""
# case: now=2025-09-19T09:41:30+00:00 airflow=2,3
import pendulum
from datetime import datetime
from dateutil.relativedelta import relativedelta
from airflow.models.dag import DAG
from airflow.providers.standard.operators.empty import EmptyOperator


with DAG('timetable_1011', schedule=relativedelta(weeks=1, hours=2), start_date=pendulum.datetime(2025, 8, 28, 21, tz='America/Santiago'), catchup=True):
    EmptyOperator(task_id='gate') >> EmptyOperator(task_id='work') >> EmptyOperator(task_id='last')
