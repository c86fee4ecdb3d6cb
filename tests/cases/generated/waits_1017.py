"""Generated from seed 1017."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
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
from airflow.sensors.base import BaseSensorOperator
from airflow.providers.standard.operators.python import get_current_context
from airflow.sensors.python import PythonSensor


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


class PlannedSensor(BaseSensorOperator):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def poke(self, context):
        return follow(self.plan, context.get("logical_date"))


with DAG('waits_1017', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0_a = task(task_id='t0_a')(follow)([[], [], ['ok', 'ok']])
    t0 = task(task_id='t0')(judge).expand(value=t0_a.map(act))
    with TaskGroup('g') as g:
        t1 = task(task_id='t1', trigger_rule='one_success', retries=1, retry_delay=timedelta(minutes=1), execution_timeout=timedelta(minutes=90))(follow)(['flaky', 'ok', 'fatal'])
        t2 = PlannedSensor(task_id='t2', poke_interval=180, timeout=270, plan=['skip', True, True])
        t3 = PythonSensor(task_id='t3', trigger_rule='none_skipped', poke_interval=180, timeout=270, soft_fail=True, python_callable=follow, op_args=[['fail', True, True]])
    t1 >> t2
    t0 >> t1
    t0 >> t2
    t0 >> t3
