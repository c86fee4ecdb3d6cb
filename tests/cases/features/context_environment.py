"""Airflow tells a task about itself in AIRFLOW_CTX_ variables."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import os
from datetime import datetime

from airflow import DAG
from airflow.exceptions import AirflowFailException
from airflow.operators.python import PythonOperator

EXPECTED = {
    "DAG_ID": "context_environment",
    "TASK_ID": "TASK_ID",
    "TRY_NUMBER": "1",
    "DAG_OWNER": "team",
    "DAG_EMAIL": "a@example.com,b@example.com",
    "DAG_RUN_ID": "{{ run_id }}",
    "EXECUTION_DATE": "{{ ts }}",
    "LOGICAL_DATE": "{{ ts }}",
}


def compare(name, expected):
    if os.getenv(f"AIRFLOW_CTX_{name}") != expected:
        raise AirflowFailException(name)


DEFAULTS = {"owner": "team", "email": ["a@example.com", "b@example.com"], "email_on_failure": False}
with DAG("context_environment", start_date=datetime(2026, 2, 4), schedule="@daily", default_args=DEFAULTS):
    for name, expected in EXPECTED.items():
        PythonOperator(task_id=name, python_callable=compare, op_args=[name, expected])
