"""Generated from seed 10499."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2
import json
import time
import zlib
import airflow
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.models import BaseOperator
from airflow.models.skipmixin import SkipMixin
from airflow.utils.task_group import TaskGroup
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import PythonOperator
from airflow.operators.python import get_current_context


AIRFLOW_3 = airflow.__version__.startswith("3")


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


class Skipper(BaseOperator, SkipMixin):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def execute(self, context):
        tasks = [self.dag.get_task(name) for name in follow(self.plan, context.get("logical_date"))]
        if AIRFLOW_3:
            self.skip(context["ti"], tasks)
        else:
            self.skip(context["dag_run"], context["logical_date"], tasks)


with DAG('legacy_10499', schedule_interval=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True, render_template_as_native_obj=True):
    t0 = Skipper(task_id='t0', plan=[['g.t4'], ['t6'], ['t5']])
    t1_a = task(task_id='t1_a')(follow)([['ok', 'ok'], ['ok'], ['fail', 'ok']])
    t1_b = task(task_id='t1_b')(follow)([['ok'], ['ok', 'ok'], ['ok']])
    t1 = task(task_id='t1', trigger_rule='dummy')(judge).expand(value=t1_a.zip(t1_b, fillvalue=0))
    with TaskGroup('g') as g:
        t2 = PythonOperator(task_id='t2', trigger_rule='all_done', python_callable=lambda **context: judge('execution_date' in context))
        t3 = LatestOnlyOperator(task_id='t3')
        t4 = task(task_id='t4', trigger_rule='all_success')(follow)(['skip', 'ok', 'fail'])
    t5 = PythonOperator(task_id='t5', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t6 = task(task_id='t6', trigger_rule='none_failed')(judge_type)("{{ macros.ds_format(ds, '%Y-%m-%d', '%d%m') }}")
    t0 >> t1
    t1 >> t2
    t0 >> t4
    t0 >> t5
    t0 >> t6
    g >> t6
