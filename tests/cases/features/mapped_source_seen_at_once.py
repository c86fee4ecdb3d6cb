"""A list's task that is given up on counts in the same pass, for the mapped tasks that are judged after it."""
# case: now=2026-02-02T12:00:00+00:00 airflow=2,3
import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException


@task
def fail():
    raise ValueError("planned")


@task
def skip():
    raise AirflowSkipException("planned")


@task
def echo(value=()):
    return value


with DAG("mapped_source_seen_at_once", schedule="@daily", start_date=pendulum.datetime(2026, 2, 1), catchup=True):
    items = echo.override(task_id="m_items")()
    fail() >> items
    rival = skip() >> echo.override(task_id="skipped")()
    for name in ("a_mapped", "z_mapped"):
        [echo.override(task_id=name).expand(value=items), rival] >> echo.override(task_id=f"after_{name}")()
