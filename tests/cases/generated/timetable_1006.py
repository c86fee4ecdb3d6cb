"""Generated from seed 1006."""
# case: now=2025-09-08T01:10:30+00:00 airflow=3 until=2025-09-09T01:10:30+00:00 manual-date=none
import pendulum
from datetime import datetime
from airflow.sdk import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import MultipleCronTriggerTimetable


with DAG('timetable_1006', schedule=MultipleCronTriggerTimetable('0 */12 * * *', '0 9 * * MON-FRI', timezone='America/Santiago'), start_date=pendulum.datetime(2025, 9, 6, 0, tz='America/Santiago'), catchup=True):
    EmptyOperator(task_id='gate') >> EmptyOperator(task_id='work') >> EmptyOperator(task_id='last')
