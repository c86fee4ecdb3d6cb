"""Generated from seed 1014."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import airflow
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.operators.branch import BaseBranchOperator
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


class Chooser(BaseBranchOperator):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def choose_branch(self, context):
        return follow(self.plan, context.get("logical_date"))


with DAG('failfast_1014', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True, **{'fail_fast' if AIRFLOW_3 else 'fail_stop': True}):
    t0 = task(task_id='t0')(follow)(['ok', 'ok', 'skip'])
    t1 = Chooser(task_id='t1', plan=['t2', 't2', None])
    t2 = task(task_id='t2')(follow)(['ok', 'ok', 'ok'])
    t3 = PythonOperator(task_id='t3', python_callable=follow, op_args=[['ok', 'fail', 'ok']])
    t0 >> t1
    t1 >> t2
    t0 >> t3
    t2 >> t3
