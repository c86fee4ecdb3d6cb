"""Loose spellings that Airflow takes: a repeated edge, `dag=`, a DAG found through its tasks, `set_upstream`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator
from airflow.utils.trigger_rule import TriggerRule


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


dag = DAG("loads_repeated_edges", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False)
first = does("first", "skip", dag=dag)
second = does("second")
third = does("third", trigger_rule=TriggerRule.ALL_DONE, dag=dag)
first >> second
first >> second
third.set_upstream([first, second])
