"""A classic operator's output in a templated field, in one that is not, and by key."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator
from airflow.models.xcom_arg import XComArg
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


class Report(BaseOperator):
    template_fields = ("rows",)

    def __init__(self, rows, plain, **kwargs):
        super().__init__(**kwargs)
        self.rows, self.plain = rows, plain

    def execute(self, context):
        expect([self.rows, isinstance(self.plain, XComArg)], [3, True])
        context["ti"].xcom_push(key="title", value="Sales")


with DAG("xcom_between_operators", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    count = PythonOperator(task_id="count", python_callable=lambda: {"rows": 3}, multiple_outputs=True)
    report = Report(task_id="report", rows=count.output["rows"], plain=count.output)
    task(task_id="by_key")(lambda title: expect(title, "Sales"))(XComArg(report, key="title"))
    task(task_id="no_result")(lambda value: expect(value, None))(report.output)
    count >> renders(
        "in_template", "{{ ti.xcom_pull(task_ids='count')['rows'] + 1 }} {{ ti.xcom_pull('count', key='rows') }}", "4 3"
    )
