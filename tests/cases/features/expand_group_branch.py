"""A branch in a mapped group chooses for its own instance."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task, task_group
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


with DAG("expand_group_branch", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def each(number, limit):
        @task.branch
        def route(number, limit):
            return "each.big" if number > limit else "each.small"

        route(number, limit) >> [does("big"), does("small")] >> does("join", trigger_rule="none_failed_min_one_success")

    each.partial(limit=2).expand(number=[1, 5]) >> does("end")
