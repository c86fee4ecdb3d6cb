"""A start date counted from the moment of loading."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 until=2026-02-07T06:00:00+00:00
import pendulum
from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator

with DAG("schedule_moving_start", schedule="@daily", start_date=pendulum.today("UTC").add(days=-2), catchup=True):
    EmptyOperator(task_id="work")
