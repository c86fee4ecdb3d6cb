"""By default a closed gate skips everything below it; told not to, only its children."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator, ShortCircuitOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("short_circuit_rules", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    for name, ignore in (("all", True), ("children", False)):
        gate = ShortCircuitOperator(task_id=name, python_callable=lambda: [], ignore_downstream_trigger_rules=ignore)
        gate >> does(f"{name}_child", trigger_rule="all_done") >> does(f"{name}_grandchild", trigger_rule="all_done")
