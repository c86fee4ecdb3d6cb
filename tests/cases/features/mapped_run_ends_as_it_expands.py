"""If instance 0 is skipped as it is made, and nothing older is left to do, the run ends without the other instances."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import pendulum
from airflow import DAG
from airflow.decorators import task, task_group

PLANS = [["closed", "open"], ["open", "closed"], ["closed", "fails"], ["closed", "closed"]]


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
    applied >> apply.override(task_id="bill", trigger_rule="all_done")("open")
    gate(step) >> applied


with DAG("mapped_run_ends_as_it_expands", schedule="@daily", start_date=pendulum.datetime(2026, 2, 1), catchup=True):
    each.expand(step=plan())
