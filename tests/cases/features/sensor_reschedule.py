"""A rescheduled sensor lets others run, keeps its try number, and times out from its first poke."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import pendulum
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


def minutes_past_noon():
    return int((pendulum.now("UTC") - pendulum.datetime(2026, 2, 5, 12)).total_seconds() // 60)


with DAG(
    "sensor_reschedule",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    default_args={"mode": "reschedule", "poke_interval": 300},
):
    PythonSensor(
        task_id="sees_other_task",
        python_callable=lambda ti: ti.xcom_pull(task_ids="second") and ti.try_number == 1,
        timeout=3600,
    )
    PythonSensor(task_id="gives_up", python_callable=lambda: minutes_past_noon() > 20, timeout=420, soft_fail=True)
    does("first") >> does("second")
