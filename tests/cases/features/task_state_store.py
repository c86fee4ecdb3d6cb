"""A task's state store outlives a failed try."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.sdk import DAG, task

with DAG("task_state_store", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task(retries=1)
    def resume(task_state_store):
        if task_state_store.get("job") is None:
            task_state_store.set("job", "submitted")
            raise ValueError("planned")

    resume()
