"""Native rendering gives Python values, and reads text that looks like one as one."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator, ShortCircuitOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG(
    "template_native",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    render_template_as_native_obj=True,
    params={"rows": [1, 2], "code": "007", "number": "7", "flag": False},
):
    renders("list", "{{ params.rows }}", [1, 2])
    renders("text_of_a_number", "{{ params.number }}", 7)
    renders("leading_zero", "{{ params.code }}", "007")
    renders("joined", "[{{ params.number }}, {{ ds_nodash }}]", [7, 20260204], [7, 20260205])
    renders("date_text", "{{ ds }}", "2026-02-04", "2026-02-05")
    renders("no_template", "12", 12)
    renders("none", "{{ dag_run.conf.get('missing') }}", None)
    ShortCircuitOperator(task_id="gate", python_callable=lambda flag: flag, op_args=["{{ params.flag }}"]) >> does(
        "after"
    )
