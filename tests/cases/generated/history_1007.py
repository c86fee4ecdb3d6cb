"""Generated from seed 1007."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import pendulum
from datetime import datetime
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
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


with DAG('history_1007', schedule='@daily', start_date=pendulum.datetime(2026, 2, 2), catchup=True, max_consecutive_failed_dag_runs=1):
    t0_value = task(task_id='t0_value')(follow)(['a', [1, 2], 1])
    t0 = task(task_id='t0')(judge)(t0_value)
    t1 = EmptyOperator(task_id='t1')
    t2 = EmptyOperator(task_id='t2', trigger_rule='one_success')
    t3 = PythonOperator(task_id='t3', trigger_rule='one_success', start_date=pendulum.datetime(2026, 2, 4), python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t0 >> t1
    t0 >> t2
    t2 >> t3
