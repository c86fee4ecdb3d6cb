"""Generated from seed 1019."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import get_current_context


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


with DAG('dynamic_1019', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = EmptyOperator(task_id='t0')
    t1 = task(task_id='t1', trigger_rule='one_success')(follow)(['ok', 'ok', 'ok'])
    t2_items = task(task_id='t2_items')(follow)([[], ['ok', 'fail'], ['ok', 'ok', 'ok']])
    t2 = task(task_id='t2')(act).expand(step=t2_items)
    t0 >> t1
    t0 >> t2
    t1 >> t2
