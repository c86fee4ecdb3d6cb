"""How each kind of exception ends a task that has a retry left; the second try would succeed."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import (
    AirflowException,
    AirflowFailException,
    AirflowSensorTimeout,
    AirflowSkipException,
    AirflowTaskTimeout,
)
from airflow.operators.python import PythonOperator


class NoData(AirflowSkipException):
    pass


ERRORS = {
    "plain": KeyError("x"),
    "airflow": AirflowException("x"),
    "fail": AirflowFailException("x"),
    "skip": AirflowSkipException("x"),
    "own_skip": NoData("x"),
    "sensor_timeout": AirflowSensorTimeout("x"),
    "task_timeout": AirflowTaskTimeout("x"),
    "exit_1": SystemExit(1),
}


def raise_once(name, ti):
    if ti.try_number == 1:
        raise ERRORS[name]


with DAG(
    "state_exceptions", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False, default_args={"retries": 1}
):
    for name in ERRORS:
        PythonOperator(task_id=name, python_callable=raise_once, op_args=[name])
