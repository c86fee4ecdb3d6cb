from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator

DAILY = {"schedule": "@daily", "start_date": datetime(2026, 1, 1), "catchup": False}


@task
def fail_on_the_13th(ds="-"):
    if ds.endswith("-13"):
        raise ValueError("bad luck")


@task
def skip_on_the_13th(ds="-"):
    if ds.endswith("-13"):
        raise AirflowSkipException


with DAG("green_anyway", **DAILY):
    fail_on_the_13th() >> EmptyOperator(task_id="tidy", trigger_rule="all_done")

with DAG("red_as_it_should", **DAILY):
    fail_on_the_13th() >> [EmptyOperator(task_id="tidy", trigger_rule="all_done"), EmptyOperator(task_id="end")]

with DAG("green_if_it_fails", **DAILY):
    BashOperator(task_id="load", bash_command="load") >> EmptyOperator(task_id="tidy", trigger_rule="all_done")

with DAG("tidied_by_teardown", **DAILY):
    BashOperator(task_id="load", bash_command="load") >> EmptyOperator(task_id="tidy").as_teardown()

with DAG("stuck_after_failure", default_args={"depends_on_past": True}, **DAILY):
    fail_on_the_13th()

with DAG("free_after_skip", default_args={"depends_on_past": True}, **DAILY):
    skip_on_the_13th()
