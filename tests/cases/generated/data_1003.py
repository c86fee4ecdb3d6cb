"""Generated from seed 1003."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
from airflow.operators.empty import EmptyOperator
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


with DAG('data_1003', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True, render_template_as_native_obj=True):
    t0 = task(task_id='t0')(judge_type)('{{ ti.try_number }}')
    t1 = PythonOperator(task_id='t1', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    with TaskGroup('g') as g:
        t2_value = task(task_id='t2_value')(follow)(['7', 2, {'n': 1}])
        t2 = t2_value >> task(task_id='t2')(judge_type)("{{ ti.xcom_pull(task_ids='g.t2_value') }}")
        t3 = EmptyOperator(task_id='t3')
    t2 >> t3
    t0 >> t1
    t0 >> g
    t1 >> g
    t1 >> t3
