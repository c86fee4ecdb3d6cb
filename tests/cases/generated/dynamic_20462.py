"""Generated from seed 20462."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.decorators import task_group
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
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


with DAG('dynamic_20462', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    @task_group(group_id='t0')
    def t0_body(step):
        first = task(task_id='first')(act)(step)
        second = task(task_id='second', trigger_rule='all_success')(judge)(first)
    t0 = t0_body.expand(step=[])
    t1 = PythonOperator(task_id='t1', trigger_rule='none_failed', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t2_items = task(task_id='t2_items')(follow)([['ok', 'ok'], [], ['ok', 'fail', 'ok']])
    t2 = task(task_id='t2')(act).expand(step=t2_items)
    with TaskGroup('g') as g:
        t3_steps = task(task_id='t3_steps')(follow)([['ok'], ['ok', 'ok'], ['ok', 'skip']])
        t3 = PythonOperator.partial(task_id='t3', python_callable=act).expand(op_args=t3_steps.map(lambda step: [step]))
        t4 = PythonOperator(task_id='t4', python_callable=follow, op_args=[['skip', 'ok', 'ok']])
    t3 >> t4
    t0 >> t1
    t2 >> t3
    t0 >> g
    t2 >> g
