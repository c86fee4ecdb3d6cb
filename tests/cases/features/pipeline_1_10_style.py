"""A file from the days of 1.10."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import timedelta

from airflow import DAG
from airflow.operators.dummy_operator import DummyOperator
from airflow.operators.latest_only_operator import LatestOnlyOperator
from airflow.operators.python_operator import BranchPythonOperator
from airflow.sensors.base_sensor_operator import BaseSensorOperator
from airflow.utils.dates import days_ago
from airflow.utils.decorators import apply_defaults
from airflow.utils.helpers import chain


class Ready(BaseSensorOperator):
    @apply_defaults
    def __init__(self, parity, *args, **kwargs):
        super(Ready, self).__init__(*args, **kwargs)
        self.parity = parity

    def poke(self, context):
        return context["execution_date"].day % 2 == self.parity


def route(**kwargs):
    kwargs["task_instance"].xcom_push("day", kwargs["ds"])
    return "early" if kwargs["execution_date"].weekday() < 2 else "late"


dag = DAG(
    "pipeline_1_10_style",
    default_args={"start_date": days_ago(3), "email_on_failure": False, "sla": timedelta(hours=1)},
    schedule_interval=timedelta(1),
    concurrency=2,
)
branch = BranchPythonOperator(task_id="route", python_callable=route, provide_context=True, dag=dag)
chain(
    Ready(task_id="ready", parity=0, soft_fail=True, timeout=90, dag=dag),
    branch,
    [DummyOperator(task_id=name, dag=dag) for name in ("early", "late")],
)
dag.get_task("late").set_downstream(LatestOnlyOperator(task_id="latest", dag=dag))
