"""A template that cannot be rendered fails its task, even one that would not have run here."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("template_mistakes", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False, params={"known": 1}):
    does("undefined", "{{ missing }}")
    does("undefined_param", "{{ params.missing }}")
    does("undefined_conf", "{{ dag_run.conf['missing'] }}")
    does("syntax", "{{ ds ")
    does("unknown_filter", "{{ ds | missing }}")
    does("private", "{{ ds.__class__.__name__ }}")
    does("removed_in_3", "{{ execution_date }}")
    BashOperator(task_id="shell", bash_command="echo {{ missing }}")
