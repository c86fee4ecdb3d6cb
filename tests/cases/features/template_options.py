"""A DAG's own Jinja settings, and a value kept from rendering."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
import jinja2
from airflow import DAG
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


if AIRFLOW_3:
    from airflow.sdk import literal
else:
    from airflow.utils.template import literal

with DAG(
    "template_options",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    template_undefined=jinja2.Undefined,
    jinja_environment_kwargs={"keep_trailing_newline": True},
):
    renders("lenient", "a{{ missing }}b\n", "ab\n")
    renders("literal", literal("{{ ds }}"), "{{ ds }}")
