"""The join below a branch in a mapped group, over a list that a task returns."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.decorators import task_group

with DAG("join_in_mapped_group", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    @task
    def files():
        return ["csv", "other"]
    @task_group
    def process(name):
        @task.branch
        def kind(name):
            return f"process.{name}"
        @task
        def work():
            pass
        arms = [work.override(task_id="csv")(), work.override(task_id="other")()]
        kind(name) >> arms >> work.override(task_id="merge", trigger_rule="none_failed_min_one_success")()
    @task(trigger_rule="all_done")
    def index():
        pass
    process.expand(name=files()) >> index()
