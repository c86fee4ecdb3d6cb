"""`default_args` fill an operator's own parameters too, and may hold dates as text."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator, ShortCircuitOperator
from airflow.providers.standard.sensors.python import PythonSensor


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG(
    "default_args_of_operators",
    schedule="@daily",
    catchup=True,
    default_args={
        "start_date": "2026-02-03",
        "op_kwargs": {"step": "skip"},
        "soft_fail": True,
        "timeout": 30,
        "ignore_downstream_trigger_rules": False,
    },
):
    PythonOperator(task_id="keywords", python_callable=act)
    PythonSensor(task_id="wait", python_callable=lambda: False)
    (
        ShortCircuitOperator(task_id="gate", python_callable=lambda: False)
        >> EmptyOperator(task_id="child")
        >> EmptyOperator(task_id="grandchild", trigger_rule="all_done")
    )
