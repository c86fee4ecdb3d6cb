"""Users' operators: hooks around `execute`, a subclass of a Python operator, and one of the empty operator."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


class Counting(BaseOperator):
    def __init__(self, *, start=1, **kwargs):
        super().__init__(**kwargs)
        self.count = start

    def pre_execute(self, context):
        self.count += 1

    def execute(self, context):
        self.log.info("count is %s", self.count)
        return self.count

    def post_execute(self, context, result=None):
        expect(result, 11, None)


class Twice(PythonOperator):
    def execute(self, context):
        return super().execute(context) * 2


class NeverExecuted(EmptyOperator):
    def execute(self, context):
        raise ValueError("planned")


with DAG(
    "operator_subclasses", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True, default_args={"start": 10}
):
    Counting(task_id="counting")
    task(task_id="doubled")(lambda value: expect(value, 8))(Twice(task_id="twice", python_callable=lambda: 4).output)
    NeverExecuted(task_id="empty")
