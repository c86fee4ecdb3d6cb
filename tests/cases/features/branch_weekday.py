"""Weekdays as names or as members of `WeekDay`, by the run's date or by the clock's."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator
from airflow.operators.weekday import BranchDayOfWeekOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


if AIRFLOW_3:
    from airflow.providers.standard.utils.weekday import WeekDay
else:
    from airflow.utils.weekday import WeekDay


def by_weekday(name, **options):
    yes, no = does(f"{name}_yes"), does(f"{name}_no")
    BranchDayOfWeekOperator(
        task_id=name, follow_task_ids_if_true=yes.task_id, follow_task_ids_if_false=no.task_id, **options
    ) >> [yes, no]


with DAG("branch_weekday", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    by_weekday("date", week_day={WeekDay.MONDAY, WeekDay.WEDNESDAY}, use_task_logical_date=True)
    by_weekday("clock", week_day="thursday")
