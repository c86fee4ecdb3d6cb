"""Generated from seed 1010."""
# case: now=2026-02-05T12:00:00+00:00 airflow=3 manual=1
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.sdk import DAG
from airflow.sdk import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator
from airflow.sdk import get_current_context
from airflow.providers.standard.sensors.date_time import DateTimeSensor
from airflow.sdk import ExceptionRetryPolicy
from airflow.sdk import RetryAction
from airflow.sdk import RetryRule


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


with DAG('sdk_1010', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = PythonOperator(task_id='t0', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t1 = task(task_id='t1', trigger_rule='none_failed_min_one_success')(follow)(['ok', 'ok', 'ok'])
    t2 = DateTimeSensor(task_id='t2', poke_interval=180, timeout=270, target_time='2026-02-05T12:02:00+00:00')
    t3 = task(task_id='t3', retry_policy=ExceptionRetryPolicy(rules=[RetryRule(exception=ValueError, retry_delay=timedelta(minutes=1), action=RetryAction.FAIL), RetryRule(exception=OSError, retry_delay=timedelta(minutes=1), action=RetryAction.FAIL)]), retries=0, retry_delay=timedelta(minutes=2))(follow)(['flaky', 'flakier', 'ok'])
    t4 = task(task_id='t4')(follow)(['ok', 'ok', 'fail'])
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t1 >> t3
    t1 >> t4
