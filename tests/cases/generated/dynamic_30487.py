"""Generated from seed 30487."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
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


def judge(value):
    """Succeed, skip or fail by a checksum, so that any other value is likely to give another state."""
    text = json.dumps(value, default=list, sort_keys=True)
    print("judging", text)
    act(("ok", "ok", "ok", "skip", "skip", "fail")[zlib.crc32(text.encode()) % 6])
    return text


with DAG('dynamic_30487', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = task(task_id='t0')(follow)(['ok', 'ok', 'ok'])
    with TaskGroup('g') as g:
        t1_items = task(task_id='t1_items')(follow)(['fail', ['ok', 'ok', 'skip'], ['ok']])
        t1_each = task(task_id='t1_each')(act).expand(step=t1_items)
        t1 = task(task_id='t1', trigger_rule='one_done')(judge).expand(value=t1_each)
        t2 = EmptyOperator(task_id='t2')
    t1 >> t2
    t0 >> t1
    t0 >> g
