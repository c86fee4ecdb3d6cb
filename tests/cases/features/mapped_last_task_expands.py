"""The last task of a mapped group is skipped for the first item as it expands, and fails for the second."""
# case: now=2026-02-04T12:00:00+00:00 airflow=2,3
import pendulum
from airflow import DAG
from airflow.decorators import task, task_group

PLANS = [["closed", "fails"], ["fails", "closed"], ["closed", "open"]]


@task
def plan(logical_date=None):
    return PLANS[logical_date.day % len(PLANS)]


@task.short_circuit
def gate(step):
    return step != "closed"


@task
def apply(step):
    if step == "fails":
        raise ValueError("planned")


@task_group
def each(step):
    applied = apply(step)
    gate(step) >> applied


with DAG("mapped_last_task_expands", schedule="@daily", start_date=pendulum.datetime(2026, 2, 1), catchup=True):
    each.expand(step=plan())
