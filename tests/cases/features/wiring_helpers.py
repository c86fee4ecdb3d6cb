"""`chain`, `cross_downstream`, labels and `<<`, seen through where a failure spreads."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models.baseoperator import chain, chain_linear, cross_downstream
from airflow.operators.python import PythonOperator
from airflow.utils.edgemodifier import Label


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("wiring_helpers", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    chain(
        does("start"),
        [does("a1", "fail"), does("b1")],
        [does("a2"), does("b2")],
        does("end", trigger_rule="one_success"),
    )
    cross_downstream([does("c1", "skip"), does("d1")], [does("c2"), does("d2", trigger_rule="none_failed")])
    chain_linear([does("e1"), does("f1", "fail")], [does("e2"), does("f2")])
    does("g2") << Label("then") << does("g1", "skip")
