"""Generated from seed 1020."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.operators.python import get_current_context


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    if step == "fatal":
        raise AirflowFailException("planned")
    if step == "slow":
        time.sleep(3000)
    if step in ("flaky", "flakier") and get_current_context()["ti"].try_number < (2 if step == "flaky" else 3):
        raise ConnectionError("planned")
    return step


def follow(plan, logical_date=None):
    return act(plan[logical_date.day % len(plan) if logical_date else 0])


with DAG('teardown_1020', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True, default_args={'retries': 1, 'retry_delay': timedelta(minutes=2)}):
    t0 = PythonOperator(task_id='t0', python_callable=follow, op_args=[['ok', 'ok', 'ok']]).as_setup()
    t1 = task(task_id='t1')(follow)(['ok', 'ok', 'ok']).as_setup()
    t2 = PythonOperator(task_id='t2', python_callable=follow, op_args=[['ok', 'skip', 'skip']])
    t3 = PythonOperator(task_id='t3', retries=0, retry_delay=timedelta(minutes=1), python_callable=follow, op_args=[['ok', 'ok', 'flakier']])
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t0 >> t3
    t1 >> t3
    t2 >> t3
