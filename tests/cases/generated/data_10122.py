"""Generated from seed 10122."""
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
from airflow.operators.python import PythonOperator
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


def push(key, plan, ti, logical_date=None):
    ti.xcom_push(key=key, value=follow(plan, logical_date))


def pull(options, ti):
    return judge(ti.xcom_pull(**options))


with DAG('data_10122', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0_push = PythonOperator(task_id='t0_push', python_callable=push, op_args=['note', ['fail', None, 'skip']])
    t0 = t0_push >> PythonOperator(task_id='t0', trigger_rule='all_done', python_callable=pull, op_args=[{'task_ids': 't0_push', 'key': 'note', 'include_prior_dates': True}])
    t1_push = PythonOperator(task_id='t1_push', python_callable=push, op_args=['note', ['7', 2, 2]])
    t1 = t1_push >> task(task_id='t1', trigger_rule='all_done')(pull)({'task_ids': 't1_push', 'key': 'note', 'include_prior_dates': True})
    t2_push = PythonOperator(task_id='t2_push', python_callable=push, op_args=['note', ['a', 'skip', ('x', 1)]])
    t2 = t2_push >> PythonOperator(task_id='t2', trigger_rule='all_done', python_callable=pull, op_args=[{'task_ids': ['t2_push'], 'key': 'note', 'default': 'nothing'}])
    t0 >> t1
    t0 >> t2
    t1 >> t2
