"""Users' own deciders, built on `BaseBranchOperator` and on `SkipMixin`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models import BaseOperator
from airflow.models.skipmixin import SkipMixin
from airflow.providers.standard.operators.branch import BaseBranchOperator
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


class ByParity(BaseBranchOperator):
    def choose_branch(self, context):
        return "odd" if context["logical_date"].day % 2 else "even"


class SkipAllBelow(BaseOperator, SkipMixin):
    def execute(self, context):
        below = context["task"].get_flat_relatives(upstream=False)
        if context["logical_date"].day != 3:
            return
        if AIRFLOW_3:
            self.skip(context["ti"], below)
        else:
            self.skip(context["dag_run"], context["logical_date"], below)


with DAG("branch_subclasses", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):
    ByParity(task_id="parity") >> [does("odd"), does("even")]
    SkipAllBelow(task_id="gate") >> does("child") >> does("grandchild", trigger_rule="all_done")
