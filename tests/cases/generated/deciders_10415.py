"""Generated from seed 10415."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
import time
import zlib
import pendulum
from datetime import datetime
from datetime import timedelta
from airflow.models.dag import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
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


with DAG('deciders_10415', schedule=timedelta(days=1), start_date=pendulum.datetime(2026, 2, 3), catchup=True, default_args={'retries': 1, 'retry_delay': timedelta(minutes=2)}, render_template_as_native_obj=True):
    t0 = PythonOperator(task_id='t0', python_callable=judge_type, op_args=['{{ prev_data_interval_end_success }}'])
    t1 = PythonOperator(task_id='t1', python_callable=follow, op_args=[['ok', 'ok', 'skip']])
    t2 = EmptyOperator(task_id='t2')
    t3 = task.skip_if(lambda context: follow([True, False, False], context.get('logical_date')))(task(task_id='t3')(follow))(['ok', 'ok', 'ok'])
    t0 >> t1
    t0 >> t2
    t1 >> t2
    t2 >> t3
