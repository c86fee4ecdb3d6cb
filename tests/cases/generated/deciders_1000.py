"""Generated from seed 1000."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
from airflow.providers.standard.operators.weekday import BranchDayOfWeekOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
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


with DAG('deciders_1000', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = EmptyOperator(task_id='t0')
    t1 = BranchDayOfWeekOperator(task_id='t1', use_task_logical_date=True, follow_task_ids_if_true=['g.t5'], follow_task_ids_if_false=['t2'], week_day='Wednesday')
    t2 = task.run_if(lambda context: follow([True, False, False], context.get('logical_date')))(task(task_id='t2')(follow))(['ok', 'ok', 'ok'])
    t3 = LatestOnlyOperator(task_id='t3')
    with TaskGroup('g') as g:
        t4 = PythonOperator(task_id='t4', python_callable=follow, op_args=[['ok', 'ok', 'skip']])
        t5 = task.run_if(lambda context: follow([True, False, False], context.get('logical_date')))(task(task_id='t5', trigger_rule='none_skipped')(follow))(['ok', 'ok', 'ok'])
    t6 = task.run_if(lambda context: follow(['fail', True, True], context.get('logical_date')))(task(task_id='t6', trigger_rule='all_success')(follow))(['ok', 'ok', 'ok'])
    t0 >> t1
    t1 >> t2
    t1 >> g
    t1 >> g
    t3 >> t5
    g >> t6
