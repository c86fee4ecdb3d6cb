"""The arguments of a `@dag` function are params, read when a task runs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 conf={"count":2}
from datetime import datetime

from airflow.decorators import dag, task
from airflow.exceptions import AirflowSkipException


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


@dag(schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False)
def params_dag_decorator(count: int = 3):
    @task
    def numbers(how_many):
        return list(range(how_many))

    task(act).expand(step=numbers(count))


params_dag_decorator()
