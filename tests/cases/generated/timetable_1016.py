"""Generated from seed 1016."""
# case: now=2025-09-12T13:58:30+00:00 airflow=2,3 until=2025-09-26T17:58:30+00:00 manual-date=2025-09-12T13:57:15+00:00
import pendulum
from datetime import datetime
from dateutil.relativedelta import relativedelta
from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.latest_only import LatestOnlyOperator


with DAG('timetable_1016', schedule=relativedelta(weeks=1, hours=2), start_date=datetime(2025, 8, 24, 7, 39), catchup=False):
    LatestOnlyOperator(task_id='gate') >> EmptyOperator(task_id='work', start_date=pendulum.datetime(2025, 9, 7, 3, tz='America/Santiago')) >> EmptyOperator(task_id='last')
