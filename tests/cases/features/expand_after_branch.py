"""A branch skips a mapped child; on Airflow 2, not one that expands over a literal."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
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


with DAG("expand_after_branch", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task.branch
    def route(logical_date):
        return ["literal", "computed"] if logical_date.day % 2 else "plain"

    literal = task(task_id="literal")(act).expand(step=["ok", "ok"])
    computed = task(task_id="computed")(act).expand(step=task(task_id="steps")(lambda: ["ok", "ok"])())
    route() >> [literal, computed, does("plain")] >> does("join", trigger_rule="none_failed_min_one_success")
