"""Generated from seed 1018."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import airflow
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.models import BaseOperator
from airflow.models.skipmixin import SkipMixin
from airflow.utils.task_group import TaskGroup
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.operators.python import get_current_context
from airflow.timetables.interval import CronDataIntervalTimetable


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


with DAG('history_1018', schedule=CronDataIntervalTimetable('0 0 * * *', 'UTC'), start_date=pendulum.datetime(2026, 2, 2), catchup=True, max_active_runs=2):
    t0 = Skipper(task_id='t0', depends_on_past=True, plan=[['t3'], ['t2'], ['t2']])
    t1 = PythonOperator(task_id='t1', trigger_rule='none_failed_min_one_success', depends_on_past=True, python_callable=lambda dag_run: judge(dag_run.run_type == 'manual'))
    t2 = EmptyOperator(task_id='t2', trigger_rule='one_failed', start_date=pendulum.datetime(2026, 2, 3))
    t3 = PythonOperator(task_id='t3', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    with TaskGroup('g') as g:
        t4 = task(task_id='t4', depends_on_past=True)(follow)(['skip', 'ok', 'ok'])
        t5 = EmptyOperator(task_id='t5')
    t6 = PythonOperator(task_id='t6', trigger_rule='none_failed_min_one_success', depends_on_past=True, start_date=pendulum.datetime(2026, 2, 4), python_callable=follow, op_args=[['ok', 'skip', 'fail']])
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t0 >> t3
    t1 >> t3
    t2 >> t3
    t1 >> t4
    t2 >> g
    t1 >> g
    t3 >> g
    t0 >> t6
    t1 >> t6
    t3 >> t6
