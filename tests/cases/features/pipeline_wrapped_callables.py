"""Users' own decorators around a task's function, with and without `functools.wraps`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import functools
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator, get_current_context


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def skip_on_odd_days(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        act("skip" if get_current_context()["logical_date"].day % 2 else "ok")
        return function(*args, **kwargs)

    return wrapper


def bare(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


class Jobs:
    def method(self, ds):
        return ds

    @staticmethod
    def static(ti, **_):
        return ti.task_id


with DAG("pipeline_wrapped_callables", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task
    @skip_on_odd_days
    def wrapped(table, ds=None):
        assert ds.startswith("2026")

    wrapped("orders")
    PythonOperator(task_id="gets_whole_context", python_callable=bare(lambda ds: ds))
    PythonOperator(task_id="method", python_callable=Jobs().method)
    PythonOperator(task_id="static", python_callable=Jobs.static)
