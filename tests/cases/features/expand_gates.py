"""A mapped short-circuit and a mapped sensor."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("expand_gates", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    task.short_circuit(task_id="gate")(lambda is_open: is_open).expand(is_open=[True, False]) >> does("after_gate")
    wait = task.sensor(task_id="wait", poke_interval=60, timeout=90, soft_fail=True)(lambda ready: ready)
    wait.expand(ready=[True, False]) >> does("after_wait", trigger_rule="one_success")
