"""A parameter named after a context key may have no default but None."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task

with DAG("refused_context_default", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task
    def work(ds="2026-01-01"):
        pass

    work()
