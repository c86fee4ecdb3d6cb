"""A task whose result cannot be mapped over fails itself."""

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


RESULTS = {"none": None, "text": "abc", "number": 3, "too_long": list(range(1025)), "tuple": ("ok", "skip")}

with DAG("expand_bad_input", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    for name in RESULTS:
        source = PythonOperator(task_id=name, python_callable=lambda name: RESULTS[name], op_args=[name])
        task(task_id=f"over_{name}")(act).expand(step=source.output)
