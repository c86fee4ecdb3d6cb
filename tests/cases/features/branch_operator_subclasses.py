"""Subclasses of the Python branch and short-circuit operators that change what the callable decided."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models.skipmixin import SkipMixin
from airflow.operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator
from airflow.sensors.base import BaseSensorOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


class Inverted(ShortCircuitOperator):
    def execute_callable(self):
        return not super().execute_callable()


class Prefixed(BranchPythonOperator):
    def execute_callable(self):
        return f"load_{super().execute_callable()}"


class BranchingSensor(BaseSensorOperator, SkipMixin):
    def poke(self, context):
        self.skip_all_except(context["ti"], "found")
        return True


with DAG("branch_operator_subclasses", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    Inverted(task_id="inverted", python_callable=lambda: True) >> does("after")
    Prefixed(task_id="prefixed", python_callable=lambda: "a") >> [does("load_a"), does("load_b")]
    BranchingSensor(task_id="look") >> [does("found"), does("absent")]
