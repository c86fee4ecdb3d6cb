"""A join that is also the branch's child is not skipped when the chosen side leads to it."""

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


with DAG("branch_join_is_child", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task.branch
    def route(logical_date):
        return {2: "extra", 3: "join", 4: "other"}.get(logical_date.day)

    branch, extra, join = route(), does("extra"), does("join", trigger_rule="none_failed_min_one_success")
    branch >> [extra, join, does("other")]
    extra >> join
