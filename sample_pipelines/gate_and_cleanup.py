"""A latest-only gate skips its direct children whatever their trigger rule, so `all_done` helps only further down."""

import pendulum
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import DAG, task


@task
def publish(ds=None):
    print(f"Publishing the report of {ds}")


@task(trigger_rule="all_done")
def cleanup():
    print("Removing temporary files")


with DAG("gate_and_cleanup", schedule="@daily", start_date=pendulum.datetime(2026, 2, 1, tz="UTC"), catchup=True):
    gate = LatestOnlyOperator(task_id="check_if_latest")
    gate >> cleanup.override(task_id="cleanup_below_gate")()
    gate >> publish() >> cleanup.override(task_id="cleanup_below_publish")()
