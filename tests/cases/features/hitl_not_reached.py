"""Nobody is asked when the task that would ask is skipped."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.hitl import ApprovalOperator, HITLBranchOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("hitl_not_reached", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    approve = ApprovalOperator(task_id="approve", subject="Deploy?")
    where = HITLBranchOperator(task_id="where", subject="Where?", options=["staging", "production"])
    does("nothing_new", "skip") >> approve >> where >> [does("staging"), does("production")]
