"""Generated from seed 1023."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 conf={} var=region=eu var=limits={"most":3}
import json
import time
import zlib
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.models import Variable
from airflow.utils.task_group import TaskGroup
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import BranchPythonOperator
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


def judge(value):
    """Succeed, skip or fail by a checksum, so that any other value is likely to give another state."""
    text = json.dumps(value, default=list, sort_keys=True)
    print("judging", text)
    act(("ok", "ok", "ok", "skip", "skip", "fail")[zlib.crc32(text.encode()) % 6])
    return text


def judge_type(value):
    return judge([type(value).__name__, str(value)])


def choose(value, options):
    print("choosing by", repr(value))
    return options[zlib.crc32(str(value).encode()) % len(options)]


with DAG('manual_1023', schedule=None, start_date=pendulum.datetime(2026, 2, 3), catchup=True, default_args={'retries': 1, 'retry_delay': timedelta(minutes=2)}, render_template_as_native_obj=True):
    t0 = PythonOperator(task_id='t0', python_callable=judge_type, op_args=["{{ var.value.get('unset', 'none') }}"])
    t1 = task(task_id='t1', trigger_rule='none_failed_min_one_success')(follow)(['ok', 'ok', 'ok'])
    t2 = BranchPythonOperator(task_id='t2', trigger_rule='one_success', python_callable=choose, op_args=["{{ logical_date.subtract(days=1).strftime('%a') }}", [['g.t5'], ['g.t6'], ['g.t6']]])
    t3 = PythonOperator(task_id='t3', trigger_rule='one_failed', python_callable=lambda: judge(Variable.get('region')))
    t4 = LatestOnlyOperator(task_id='t4')
    with TaskGroup('g') as g:
        t5 = task(task_id='t5')(follow)(['ok', 'ok', 'ok'])
        t6 = PythonOperator(task_id='t6', python_callable=judge_type, op_args=['{{ ts_nodash }}'])
    t0 >> t1
    t1 >> t2
    t0 >> t3
    t1 >> t4
    t3 >> t4
    t1 >> t5
    t2 >> t5
    t4 >> g
    t2 >> g
