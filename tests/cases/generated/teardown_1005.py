"""Generated from seed 1005."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.operators.latest_only import LatestOnlyOperator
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


with DAG('teardown_1005', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = task(task_id='t0')(follow)(['skip', 'ok', 'ok']).as_setup()
    with TaskGroup('g') as g:
        t1 = PythonOperator(task_id='t1', python_callable=follow, op_args=[['skip', 'ok', 'fail']]).as_setup()
        t2 = LatestOnlyOperator(task_id='t2')
        t3 = EmptyOperator(task_id='t3')
    t4 = task(task_id='t4')(follow)(['ok', 'ok', 'skip']).as_teardown(on_failure_fail_dagrun=False)
    t5 = task(task_id='t5')(follow)(['ok', 'skip', 'ok'])
    t6 = EmptyOperator(task_id='t6').as_teardown(on_failure_fail_dagrun=False)
    t1 >> t2
    t2 >> t3
    t0 >> g
    t0 >> g
    t0 >> g
    t0 >> t4
    t2 >> t5
    t4 >> t5
    t0 >> t6
    g >> t6
    t4 >> t6
