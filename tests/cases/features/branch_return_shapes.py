"""What a branch may return, and what fails it."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator

RETURNS = {
    "none": None,
    "empty_list": [],
    "empty_text": "",
    "tuple": ("@_a", "@_b"),
    "set": {"@_a"},
    "number": 1,
    "true": True,
    "wrong": "missing",
    "partly_wrong": ["@_a", "missing"],
    "with_none": ["@_a", None],
    "not_a_child": "bystander",
    "dict": {"@_b": 1},
}


def returning(name):
    value = RETURNS[name]
    if isinstance(value, (list, tuple, set)):
        return type(value)(item and item.replace("@", name) for item in value)
    return {f"{name}_b": 1} if isinstance(value, dict) else value


with DAG("branch_return_shapes", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    EmptyOperator(task_id="bystander")
    for name in RETURNS:
        BranchPythonOperator(task_id=name, python_callable=returning, op_args=[name]) >> [
            EmptyOperator(task_id=f"{name}_{side}") for side in "ab"
        ]
