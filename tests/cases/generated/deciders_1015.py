"""Generated from seed 1015."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.operators.weekday import BranchDayOfWeekOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.operators.python import get_current_context
from airflow.sensors.time_delta import TimeDeltaSensor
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


with DAG('deciders_1015', schedule=CronDataIntervalTimetable('0 0 * * *', 'UTC'), start_date=pendulum.datetime(2026, 2, 3), catchup=True):
    t0 = task.branch(task_id='t0')(follow)(['missing', 't2', 'skip'])
    t1 = PythonOperator(task_id='t1', python_callable=follow, op_args=[['ok', 'ok', 'ok']])
    t2 = BranchDayOfWeekOperator(task_id='t2', use_task_logical_date=True, follow_task_ids_if_true=['t3'], follow_task_ids_if_false=['t3'], week_day=['Monday', 'Wednesday'])
    t3 = TimeDeltaSensor(task_id='t3', poke_interval=180, timeout=270, mode='reschedule', never_fail=True, delta=timedelta(hours=47))
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t2 >> t3
