"""Generated from seed 1002."""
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


with DAG('dynamic_1002', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True, default_args={'retries': 1, 'retry_delay': timedelta(minutes=2)}):
    t0_items = task(task_id='t0_items')(follow)([['ok', 'fail', 'skip'], ['ok', 'ok'], ['ok', 'ok', 'ok']])
    t0 = task(task_id='t0')(act).expand(step=t0_items)
    t1_items = task(task_id='t1_items')(follow)([[], [], ['ok', 'ok']])
    @task_group(group_id='t1')
    def t1_body(step):
        first = task(task_id='first')(act)(step)
        second = task(task_id='second', trigger_rule='none_failed')(judge)(first)
    t1 = t1_body.expand(step=t1_items)
    t2 = task(task_id='t2', trigger_rule='none_failed', retries=1, retry_delay=timedelta(minutes=1))(act).expand(step=['ok', 'flaky'])
    t3 = EmptyOperator(task_id='t3', trigger_rule='all_success')
    t4 = PythonOperator(task_id='t4', trigger_rule='all_done', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t0 >> t1
    t0 >> t2
    t1 >> t3
    t0 >> t4
