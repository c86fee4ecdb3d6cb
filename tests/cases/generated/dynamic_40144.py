"""Generated from seed 40144."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.decorators import task_group
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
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


with DAG('dynamic_40144', schedule=CronDataIntervalTimetable('0 0 * * *', 'UTC'), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0_items = task(task_id='t0_items')(follow)([['skip', 'ok'], ['ok', 'ok'], ['ok', 'ok']])
    @task_group(group_id='t0')
    def t0_body(step):
        first = task(task_id='first')(act)(step)
        second = task(task_id='second', trigger_rule='all_done')(judge)(first)
        task.short_circuit(task_id='gate')(lambda step: step == 'ok')(step) >> first
    t0 = t0_body.expand(step=t0_items)
    t1 = task(task_id='t1', trigger_rule='always')(follow)(['ok', 'skip', 'ok'])
    t2 = EmptyOperator(task_id='t2', trigger_rule='all_skipped')
    t3_items = task(task_id='t3_items')(follow)([['ok'], ['ok', 'ok', 'ok'], []])
    t3 = task(task_id='t3')(act).expand(step=t3_items)
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t0 >> t3
    t1 >> t3
    t2 >> t3
