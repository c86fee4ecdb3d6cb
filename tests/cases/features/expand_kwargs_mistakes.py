"""Keywords that are not a dict, that the function lacks, or that `partial` gave already."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task


def add(left, right=0):
    return left + right


with DAG("expand_kwargs_mistakes", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    given = task(task_id="given")(lambda: [{"left": 1}, {"wrong": 1}, 5, {"left": 1, "right": 2}])()
    task(task_id="plain")(add).expand_kwargs(given)
    task(task_id="strict")(add).partial(right=1).expand_kwargs(given)
    task(task_id="lenient")(add).partial(right=1).expand_kwargs(given, strict=False)
