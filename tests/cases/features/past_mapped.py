"""A mapped task that depends on the past needs every instance of the last run to have ended well."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG("past_mapped", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task
    def steps(logical_date):
        return ["ok", "fail" if logical_date.day == 3 else "skip"]

    task(depends_on_past=True)(act).expand(step=steps())
