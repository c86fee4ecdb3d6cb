"""Generated from seed 1012."""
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
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.operators.python import get_current_context
from airflow.timetables.interval import CronDataIntervalTimetable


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


with DAG('dynamic_1012', schedule=CronDataIntervalTimetable('0 0 * * *', 'UTC'), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0_items = task(task_id='t0_items')(follow)([['ok', 'ok'], ['ok', 'skip'], ['ok', 'ok']])
    t0_each = task(task_id='t0_each')(act).expand(step=t0_items)
    t0 = task(task_id='t0')(judge)(t0_each)
    t1_steps = task(task_id='t1_steps')(follow)([['fail', 'fail'], ['skip'], ['ok']])
    t1 = PythonOperator.partial(task_id='t1', trigger_rule='all_done', python_callable=act).expand(op_args=t1_steps.map(lambda step: [step]))
    t2 = task(task_id='t2', retries=1, retry_delay=timedelta(minutes=1))(act).expand(step=['ok', 'fatal'])
    t3_items = task(task_id='t3_items')(follow)([['ok', 'ok'], ['ok', 'ok'], []])
    t3 = task(task_id='t3')(act).expand(step=t3_items)
    t0 >> t1
    t0 >> t2
    t1 >> t3
