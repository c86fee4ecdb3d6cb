"""Generated from seed 1008."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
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


with DAG('deciders_1008', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = PythonOperator(task_id='t0', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t1 = task.branch(task_id='t1')(follow)(['missing', None, 't2'])
    t2 = task.branch(task_id='t2')(follow)(['t4', None, 't3'])
    t3 = task.skip_if(lambda context: follow([True, False, 'fail'], context.get('logical_date')))(task(task_id='t3', trigger_rule='always')(follow))(['ok', 'ok', 'ok'])
    t4 = task.run_if(lambda context: follow([True, True, False], context.get('logical_date')))(task(task_id='t4', trigger_rule='none_failed')(follow))(['ok', 'ok', 'ok'])
    t5 = task.skip_if(lambda context: follow(['fail', False, False], context.get('logical_date')))(task(task_id='t5')(follow))(['ok', 'ok', 'ok'])
    t6 = task(task_id='t6', trigger_rule='one_success')(follow)(['ok', 'fail', 'ok'])
    t0 >> t2
    t1 >> t2
    t0 >> t3
    t2 >> t3
    t0 >> t4
    t1 >> t4
    t2 >> t4
    t0 >> t5
    t2 >> t5
    t1 >> t6
