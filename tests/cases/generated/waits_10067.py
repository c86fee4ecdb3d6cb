"""Generated from seed 10067."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.sensors.base import BaseSensorOperator
from airflow.operators.python import PythonOperator
from airflow.operators.python import get_current_context
from airflow.sensors.date_time import DateTimeSensor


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


class PlannedSensor(BaseSensorOperator):
    def __init__(self, plan, **kwargs):
        super().__init__(**kwargs)
        self.plan = plan

    def poke(self, context):
        return follow(self.plan, context.get("logical_date"))


with DAG('waits_10067', schedule='@daily', start_date=pendulum.datetime(2026, 2, 3), catchup=True, render_template_as_native_obj=True):
    t0 = PlannedSensor(task_id='t0', poke_interval=180, timeout=270, never_fail=True, plan=[True, False, True])
    t1 = DateTimeSensor(task_id='t1', poke_interval=180, timeout=270, mode='reschedule', never_fail=True, target_time='{{ data_interval_end + macros.timedelta(hours=30) }}')
    t2_items = task(task_id='t2_items')(follow)(['fail', ['ok', 'ok'], ['ok', 'ok', 'ok']])
    t2 = task(task_id='t2')(act).expand(step=t2_items)
    t3 = PythonOperator(task_id='t3', trigger_rule='none_skipped', python_callable=follow, op_args=[['fail', 'ok', 'skip']])
    t0 >> t1
    t1 >> t2
    t1 >> t3
    t2 >> t3
