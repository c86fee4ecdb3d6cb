"""Generated from seed 10332."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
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


with DAG('history_10332', schedule='@daily', start_date=pendulum.datetime(2026, 2, 2), catchup=True, max_consecutive_failed_dag_runs=1):
    t0 = task(task_id='t0', wait_for_downstream=True, start_date=pendulum.datetime(2026, 2, 4))(follow)(['ok', 'ok', 'ok'])
    t1 = PythonOperator(task_id='t1', python_callable=follow, op_args=[['skip', 'ok', 'ok']])
    t2 = EmptyOperator(task_id='t2')
    t3 = PythonOperator(task_id='t3', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t0 >> t1
    t0 >> t2
    t0 >> t3
