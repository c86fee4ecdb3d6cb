"""Generated from seed 1009."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 conf={"size":0,"mode":"full","extra":[1]}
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
from airflow.operators.python import PythonOperator
from airflow.operators.python import ShortCircuitOperator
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


def judge_type(value):
    return judge([type(value).__name__, str(value)])


with DAG('manual_1009', schedule='@once', start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = task(task_id='t0')(follow)(['fail', 'ok', 'ok'])
    with TaskGroup('g') as g:
        t1 = task(task_id='t1')(follow)(['ok', 'ok', 'ok'])
        t2 = ShortCircuitOperator(task_id='t2', trigger_rule='none_failed', ignore_downstream_trigger_rules=False, python_callable=follow, op_args=[[True, False, 'go']])
    t3 = PythonOperator(task_id='t3', trigger_rule='none_failed_min_one_success', python_callable=judge_type, op_args=['{% if logical_date.day is even %}1{% else %}one{% endif %}'])
    t4 = PythonOperator(task_id='t4', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t1 >> t2
    t0 >> t1
    t0 >> g
    t0 >> t3
    g >> t3
    t0 >> t4
