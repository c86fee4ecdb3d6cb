"""Generated from seed 20475."""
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
from airflow.models import BaseOperator
from airflow.models.skipmixin import SkipMixin
from airflow.utils.task_group import TaskGroup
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


class Keeper(BaseOperator, SkipMixin):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def execute(self, context):
        self.skip_all_except(context["ti"], follow(self.plan, context.get("logical_date")))


class Judge(BaseOperator):
    template_fields = ("value",)

    def __init__(self, value, **kwargs):
        super().__init__(**kwargs)
        self.value = value

    def execute(self, context):
        return judge(self.value)


with DAG('deciders_20475', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True, render_template_as_native_obj=True):
    t0 = Judge(task_id='t0', value={'text': ['{{ execution_date }} x']})
    t1 = Keeper(task_id='t1', plan=[['t4'], 'g', ['g.t3', 't4', 'g.t2']])
    with TaskGroup('g') as g:
        t2 = task.skip_if(lambda context: follow([True, 'fail', 'fail'], context.get('logical_date')))(task(task_id='t2')(follow))(['ok', 'ok', 'ok'])
        t3 = task(task_id='t3', retries=1, retry_delay=timedelta(minutes=1))(act).expand(step=['flaky', 'fatal'])
    t4 = task.skip_if(lambda context: follow([True, 'fail', True], context.get('logical_date')))(task(task_id='t4')(follow))(['ok', 'ok', 'fail'])
    t0 >> t2
    t1 >> t2
    t0 >> g
    t1 >> t3
    t0 >> t4
    t1 >> t4
    g >> t4
