"""On Airflow 3, the XCom of a task that waits for its retry is not visible to another task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import timedelta
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator

with DAG("xcom_while_up_for_retry", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    @task(retries=1, retry_delay=timedelta(minutes=3))
    def call(ti=None):
        ti.xcom_push(key="page", value=1)
        assert ti.try_number > 1
    @task
    def read(ti=None):
        assert ti.xcom_pull(task_ids="call", key="page") is None
    call()
    EmptyOperator(task_id="start") >> read()

