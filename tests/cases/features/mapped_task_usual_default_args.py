"""A mapped @task takes the default_args that any operator takes, and those of its own."""
# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

from airflow import DAG
from airflow.decorators import task

DEFAULTS = {
    "owner": "team",
    "start_date": datetime(2026, 1, 1),
    "email": [],
    "email_on_failure": False,
    "retry_delay": timedelta(minutes=1),
    "provide_context": True,
    "show_return_value_in_logs": False,
    "params": {"size": 1},
}

with DAG("mapped_task_usual_default_args", schedule="@daily", catchup=False, default_args=DEFAULTS):
    task(lambda table: table, task_id="load").expand(table=["a", "b"])
