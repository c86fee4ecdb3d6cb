"""Catch-up trains a model for every missed day. A latest-only gate deploys just the newest one."""

import pendulum
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import DAG, task


@task
def train_model(ds=None):
    print(f"Training on the data of {ds}")
    return f"model-{ds}"


@task
def deploy_to_production(ti=None):
    print(f"Deploying {ti.xcom_pull(task_ids='train_model')}")


START = pendulum.datetime(2024, 1, 1, tz="UTC")

with DAG("deploy_pipeline", schedule="@daily", start_date=START, catchup=True):
    train_model() >> LatestOnlyOperator(task_id="check_if_latest") >> deploy_to_production()

# Without the gate, each missed day puts an outdated model into production.
with DAG("deploy_without_gate", schedule="@daily", start_date=START, catchup=True):
    train_model() >> deploy_to_production()
