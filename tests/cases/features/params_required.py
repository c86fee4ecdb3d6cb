"""A DAG with no schedule may have a param with no default."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 conf={"day":"2026-01-31"}
import airflow
from airflow import DAG
from airflow.models.param import Param
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


with DAG("params_required", schedule=None, params={"day": Param(type="string", format="date")}):
    renders("given", "{{ macros.ds_add(params.day, 1) }}", "2026-02-01")
