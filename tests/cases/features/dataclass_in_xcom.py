"""A dataclass is not on the deserialization allow list, so the task that reads it fails."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from dataclasses import dataclass
from airflow import DAG
from airflow.decorators import task

@dataclass
class Batch:
    rows: int
with DAG("dataclass_in_xcom", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    @task
    def make():
        return Batch(3)
    @task
    def use(batch):
        assert batch.rows == 3
    use(make())
