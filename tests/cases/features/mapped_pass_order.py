"""Airflow 2 goes through tasks in the order they were made, and Airflow 3 by id: that decides when they expand."""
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
    gated = gate(step)
    gated >> apply(step)


with DAG("mapped_pass_order", schedule="@daily", start_date=pendulum.datetime(2026, 2, 1), catchup=True):
    each.expand(step=plan())
