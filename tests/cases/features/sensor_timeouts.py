"""A sensor that times out fails or skips, and is not retried; what `poke` raises depends on its flags."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.python import PythonSensor


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG(
    "sensor_timeouts",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"poke_interval": 60, "timeout": 150},
):
    PythonSensor(task_id="hard", python_callable=lambda: False) >> does("after_hard")
    PythonSensor(task_id="soft", python_callable=lambda: False, soft_fail=True) >> does("after_soft")
    PythonSensor(task_id="never", python_callable=lambda: False, never_fail=True)
    PythonSensor(task_id="not_retried", python_callable=lambda ti: ti.try_number > 1, retries=1)
    for flag in ("soft_fail", "silent_fail", "never_fail"):
        PythonSensor(task_id=f"raises_{flag}", python_callable=act, op_args=["fail"], **{flag: True})
