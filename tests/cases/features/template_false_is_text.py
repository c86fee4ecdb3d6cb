"""Without native rendering "False" is text, so the gate opens."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator, ShortCircuitOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG(
    "template_false_is_text", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False, params={"flag": False}
):
    ShortCircuitOperator(task_id="gate", python_callable=lambda flag: flag, op_args=["{{ params.flag }}"]) >> does(
        "after"
    )
