"""A list of dataclasses can be counted, so its mapped task expands. Each instance then fails to read its item."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from dataclasses import dataclass
from datetime import datetime

from airflow import DAG
from airflow.decorators import task


@dataclass
class Batch:
    rows: int


@task
def make():
    return [Batch(1), Batch(2)]


@task
def use(batch):
    assert batch.rows


with DAG("dataclasses_mapped_over", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    use.expand(batch=make())
