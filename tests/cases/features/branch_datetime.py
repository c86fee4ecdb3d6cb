"""A window of times, one that passes midnight, and one of dates, in the DAG's zone."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import pendulum
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.datetime import BranchDateTimeOperator
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


def by_time(name, lower, upper, **options):
    yes, no = does(f"{name}_yes"), does(f"{name}_no")
    BranchDateTimeOperator(
        task_id=name,
        target_lower=lower,
        target_upper=upper,
        follow_task_ids_if_true=yes.task_id,
        follow_task_ids_if_false=no.task_id,
        **options,
    ) >> [yes, no]


with DAG("branch_datetime", schedule="@daily", start_date=pendulum.datetime(2026, 2, 3, tz="Asia/Tokyo"), catchup=True):
    by_time("noon", pendulum.time(11), pendulum.time(13))
    by_time("night", pendulum.time(20), pendulum.time(2))
    by_time("midnight", pendulum.time(23), pendulum.time(1), use_task_logical_date=True)
    by_time("dates", datetime(2026, 2, 4), None, use_task_logical_date=True)
