"""Generated from seed 70313."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
import json
import time
import zlib
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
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


def judge(value):
    """Succeed, skip or fail by a checksum, so that any other value is likely to give another state."""
    text = json.dumps(value, default=list, sort_keys=True)
    print("judging", text)
    act(("ok", "ok", "ok", "skip", "skip", "fail")[zlib.crc32(text.encode()) % 6])
    return text


def judge_type(value):
    return judge([type(value).__name__, str(value)])


def push(key, plan, ti, logical_date=None):
    ti.xcom_push(key=key, value=follow(plan, logical_date))


def pull(options, ti):
    return judge(ti.xcom_pull(**options))


with DAG('data_70313', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = task(task_id='t0')(follow)(['ok', 'skip', 'ok'])
    with TaskGroup('g') as g:
        t1 = task(task_id='t1')(follow)(['skip', 'ok', 'ok'])
        t2_push = PythonOperator(task_id='t2_push', python_callable=push, op_args=['note', ['', 'skip', 1]])
        t2 = t2_push >> task(task_id='t2', trigger_rule='all_done')(pull)({'task_ids': ['g.t2_push'], 'key': 'note', 'default': 'nothing', 'include_prior_dates': True})
    t3 = PythonOperator(task_id='t3', trigger_rule='all_skipped', python_callable=judge_type, op_args=['{{ (logical_date - macros.timedelta(hours=5)).isoformat() }}'])
    t0 >> g
    t0 >> t3
    t2 >> t3
