"""Generated from seed 40269."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2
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
from airflow.models import BaseOperator
from airflow.models.skipmixin import SkipMixin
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


class Keeper(BaseOperator, SkipMixin):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def execute(self, context):
        self.skip_all_except(context["ti"], follow(self.plan, context.get("logical_date")))


with DAG('dynamic_40269', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = PythonOperator(task_id='t0', retries=1, python_callable=follow, op_args=[['flaky', 'flakier', 'slow']])
    t1 = Keeper(task_id='t1', trigger_rule='one_done', plan=[['g.t3', 'g.t2'], None, ['g.t2']])
    with TaskGroup('g') as g:
        t2 = task(task_id='t2', trigger_rule='all_failed', retries=1, retry_delay=timedelta(minutes=1))(act).expand(step=['fatal', 'flaky'])
        t3_items = task(task_id='t3_items')(follow)([[], [], ['ok', 'ok']])
        @task_group(group_id='t3')
        def t3_body(step):
            first = task(task_id='first')(act)(step)
            second = task(task_id='second', trigger_rule='one_failed')(judge)(first)
        t3 = t3_body.expand(step=t3_items)
    t4 = PythonOperator(task_id='t4', python_callable=follow, op_args=[['fail', 'ok', 'ok']])
    t0 >> t1
    t1 >> t2
    t0 >> g
    t1 >> t3
    t0 >> t4
    t2 >> t4
