"""`execution_timeout` ends a task that sleeps too long. It is retried, and `except Exception` does not catch it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import time
from datetime import datetime, timedelta

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


def sleep_first_try(ti):
    time.sleep(3600 if ti.try_number == 1 else 60)


def swallow():
    try:
        time.sleep(3600)
    except Exception:
        pass


with DAG(
    "timeout_execution",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"execution_timeout": timedelta(minutes=10)},
):
    PythonOperator(task_id="quick", python_callable=lambda: time.sleep(300))
    PythonOperator(task_id="slow", python_callable=sleep_first_try) >> does("after")
    PythonOperator(task_id="retried", python_callable=sleep_first_try, retries=1)
    PythonOperator(task_id="swallows", python_callable=swallow)
