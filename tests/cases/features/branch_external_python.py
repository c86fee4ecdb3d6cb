"""The external-python variants decide as the plain ones do, and see nothing of the file around them."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import sys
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


LIMIT = 3

with DAG("branch_external_python", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task.branch_external_python(python=sys.executable, expect_airflow=False)
    def route(number):
        return "big" if number > 3 else "small"

    @task.external_python(python=sys.executable, expect_airflow=False)
    def double(number):
        return number * 2

    @task.external_python(python=sys.executable, expect_airflow=False)
    def uses_a_global():
        return LIMIT

    route(double(2)) >> [does("big"), does("small")]
    uses_a_global()
