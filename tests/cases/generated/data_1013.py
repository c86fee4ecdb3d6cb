"""Generated from seed 1013."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
import json
import time
import zlib
import pendulum
from datetime import datetime
from airflow.models.dag import DAG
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


def judge_type(value):
    return judge([type(value).__name__, str(value)])


def push(key, plan, ti, logical_date=None):
    ti.xcom_push(key=key, value=follow(plan, logical_date))


def pull(options, ti):
    return judge(ti.xcom_pull(**options))


with DAG('data_1013', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True, render_template_as_native_obj=True):
    t0_push = PythonOperator(task_id='t0_push', python_callable=push, op_args=['note', [{'n': 1}, [], None]])
    t0 = t0_push >> task(task_id='t0', trigger_rule='all_done')(pull)({'task_ids': 't0_push', 'key': 'note'})
    t1_value = task(task_id='t1_value')(follow)(['7', None, 0])
    t1 = t1_value >> PythonOperator(task_id='t1', trigger_rule='all_failed', python_callable=judge_type, op_args=["{{ ti.xcom_pull(task_ids='t1_value') }}"])
    t2 = task(task_id='t2')(follow)(['ok', 'ok', 'ok'])
    t3_push = PythonOperator(task_id='t3_push', python_callable=push, op_args=['return_value', [('x', 1), '', 'skip']])
    t3 = t3_push >> PythonOperator(task_id='t3', trigger_rule='all_done', python_callable=pull, op_args=[{'task_ids': 't3_push', 'default': 'nothing'}])
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t0 >> t3
    t1 >> t3
    t2 >> t3
