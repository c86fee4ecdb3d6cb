"""A mapped decider above a mapped child: whether an instance's order reaches the child's instance of its index."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator


def same(value):
    return value


with DAG("expand_decider_over_mapped_child", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    deciders = {
        "gate_task": task.short_circuit(task_id="gate_task")(same).expand(value=[True, False]),
        "gate_class": ShortCircuitOperator.partial(task_id="gate_class", python_callable=same).expand(
            op_args=[[True], [False]]
        ),
        "branch_task": task.branch(task_id="branch_task")(same).expand(value=["branch_task_literal", None]),
        "branch_class": BranchPythonOperator.partial(task_id="branch_class", python_callable=same).expand(
            op_args=[["branch_class_literal"], [None]]
        ),
    }
    items = task(task_id="items")(same)([1, 2])
    for name, decider in deciders.items():
        decider >> task(task_id=f"{name}_literal")(same).expand(value=[1, 2])
        decider >> task(task_id=f"{name}_pulled")(same).expand(value=items)
        decider >> task(task_id=f"{name}_plain")(same)(1)
