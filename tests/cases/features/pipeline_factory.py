"""One function makes a group for each table of a config, with gates on the weekday and the month's end."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import calendar
from dataclasses import dataclass
from datetime import datetime

import pendulum
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator, ShortCircuitOperator
from airflow.utils.task_group import TaskGroup
from airflow.utils.trigger_rule import TriggerRule


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


@dataclass(frozen=True)
class Table:
    name: str
    cadence: str = "daily"


def is_due(table, logical_date, **_):
    last_day = calendar.monthrange(logical_date.year, logical_date.month)[1]
    return {
        "daily": True,
        "weekly": logical_date.day_of_week == pendulum.SUNDAY,
        "monthly": logical_date.day == last_day,
    }[table.cadence]


def load(table):
    with TaskGroup(table.name) as group:
        ShortCircuitOperator(
            task_id="due", python_callable=is_due, op_kwargs={"table": table}, ignore_downstream_trigger_rules=False
        ) >> does("copy")
    return group


with DAG(
    "pipeline_factory",
    schedule="0 2 * * *",
    start_date=datetime(2026, 1, 30),
    end_date=datetime(2026, 2, 2),
    catchup=True,
):
    tables = [Table("orders"), Table("users", "weekly"), Table("ledger", "monthly")]
    (
        EmptyOperator(task_id="start")
        >> [load(table) for table in tables]
        >> does("report", trigger_rule=TriggerRule.NONE_FAILED)
    )
