"""Generated from seed 10207."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.utils.task_group import TaskGroup
from airflow.operators.branch import BaseBranchOperator
from airflow.operators.datetime import BranchDateTimeOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.operators.python import ShortCircuitOperator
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


class Chooser(BaseBranchOperator):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def choose_branch(self, context):
        return follow(self.plan, context.get("logical_date"))


with DAG('history_10207', schedule=CronDataIntervalTimetable('0 0 * * *', 'UTC'), start_date=pendulum.datetime(2026, 2, 2), catchup=True, max_consecutive_failed_dag_runs=1):
    t0 = PythonOperator(task_id='t0', start_date=pendulum.datetime(2026, 2, 4), python_callable=follow, op_args=[['fail', 'skip', 'ok']])
    t1 = task(task_id='t1')(follow)(['fail', 'ok', 'ok'])
    with TaskGroup('g') as g:
        t2 = Chooser(task_id='t2', plan=['g.t3', 't6', 'g'])
        t3 = BranchDateTimeOperator(task_id='t3', use_task_logical_date=False, follow_task_ids_if_true=['t5'], follow_task_ids_if_false=[], target_lower=pendulum.time(0), target_upper=pendulum.time(3))
        t4 = ShortCircuitOperator(task_id='t4', python_callable=follow, op_args=[[None, True, True]])
    t5 = task(task_id='t5', start_date=pendulum.datetime(2026, 2, 4))(follow)(['ok', 'ok', 'ok'])
    t6 = task.run_if(lambda context: follow([False, 'fail', False], context.get('logical_date')))(task(task_id='t6')(follow))(['ok', 'ok', 'ok'])
    t2 >> t3
    t2 >> t4
    t0 >> g
    t1 >> t2
    t0 >> t3
    t1 >> g
    t0 >> g
    t1 >> t4
    t1 >> t5
    g >> t5
    t4 >> t5
    t0 >> t6
    g >> t6
