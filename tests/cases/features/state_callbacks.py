"""A callback that raises changes nothing; `pre_execute` and `post_execute` are part of the task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


def broken(*_):
    raise ValueError("planned")


with DAG("state_callbacks", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    does("success_callback", on_success_callback=broken)
    does("execute_callback", on_execute_callback=broken)
    does("failure_callback", "fail", on_failure_callback=broken)
    does("pre_fails", pre_execute=broken)
    does("post_fails", post_execute=broken)
    does("pre_skips", pre_execute=lambda context: act("skip"))
    EmptyOperator(task_id="empty_pre_skips", pre_execute=lambda context: act("skip"))
