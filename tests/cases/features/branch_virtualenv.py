"""The virtualenv variants decide as the plain ones do; an exit code can mean skip."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("branch_virtualenv", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task.branch_virtualenv(system_site_packages=False, expect_airflow=False)
    def route(number):
        import math

        return "big" if math.sqrt(number) > 3 else "small"

    @task.virtualenv(system_site_packages=False, expect_airflow=False, skip_on_exit_code=99)
    def gives_up():
        import sys

        sys.exit(99)

    route(16) >> [does("big"), does("small")]
    gives_up()
