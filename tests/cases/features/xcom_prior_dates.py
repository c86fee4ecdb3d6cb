"""`include_prior_dates` reaches back to earlier runs; without it a pull stays in its own."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator
from airflow.utils.task_group import TaskGroup


def seen(ti, **options):
    value = ti.xcom_pull(task_ids="mark", **options)
    return "several" if isinstance(value, list) else f"day_{value}" if value else "nothing"


with DAG("xcom_prior_dates", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task
    def mark(logical_date):
        return logical_date.day if logical_date.day in (2, 4) else None

    marked = mark()
    for group, prior in (("own", False), ("prior", True)):
        with TaskGroup(group):
            route = BranchPythonOperator(
                task_id="route",
                python_callable=lambda ti, group, prior: f"{group}.{seen(ti, include_prior_dates=prior)}",
                op_kwargs={"group": group, "prior": prior},
            )
            marked >> route >> [EmptyOperator(task_id=name) for name in ("nothing", "day_2", "day_4", "several")]
