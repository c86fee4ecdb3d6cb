"""A Variable set in one run is there for the next."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.models import Variable
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("variables_across_runs", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task.short_circuit
    def every_second_run():
        state = Variable.get("state", default_var={"runs": 0}, deserialize_json=True)
        Variable.set("state", {"runs": state["runs"] + 1}, serialize_json=True)
        return state["runs"] % 2

    every_second_run() >> does("work")
