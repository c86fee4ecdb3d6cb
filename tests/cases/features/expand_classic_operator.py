"""A classic operator expands too. Templates are rendered in literal values, not in those that a task returned."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.models import BaseOperator
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


class Join(BaseOperator):
    template_fields = ("left", "right")

    def __init__(self, left, right, **kwargs):
        super().__init__(**kwargs)
        self.left, self.right = left, right

    def execute(self, context):
        return f"{self.left} {self.right}"


with DAG("expand_classic_operator", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    literal = Join.partial(task_id="literal", left="{{ ds }}").expand(right=["{{ ti.map_index }}", "b"])
    task(task_id="literal_results")(
        lambda values: expect(list(values), ["2026-02-04 0", "2026-02-04 b"], ["2026-02-05 0", "2026-02-05 b"])
    )(literal.output)
    source = task(task_id="source")(lambda: ["{" + "{ ds }}"])()
    returned = Join.partial(task_id="returned", left="a").expand(right=source)
    task(task_id="returned_results")(lambda values: expect(list(values), ["a {{ ds }}"]))(returned.output)
    decorated = task(task_id="decorated")(act).expand(step=["{{ ds }}"])
    task(task_id="decorated_results")(lambda values: expect(list(values), ["2026-02-04"], ["2026-02-05"]))(decorated)
    PythonOperator.partial(task_id="keywords", python_callable=act).expand(op_kwargs=[{"step": "ok"}, {"step": "skip"}])
    PythonOperator.partial(task_id="whole").expand_kwargs([{"python_callable": act, "op_args": ["fail"]}])
