"""Variables are text unless asked for as JSON, in code and in templates."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 var=region=eu var=limits={"most":2} var=number=7
from datetime import datetime

import airflow
from airflow import DAG
from airflow.models import Variable
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


with DAG("variables", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    reads("text", lambda c: Variable.get("number"), "7")
    reads("json", lambda c: Variable.get("limits", deserialize_json=True), {"most": 2})
    reads("default", lambda c: Variable.get("unset", default_var=5), 5)
    reads("default_not_parsed", lambda c: Variable.get("unset", default_var="{}", deserialize_json=True), "{}")
    reads("context", lambda c: [c["var"]["value"].region, c["var"]["json"].limits], ["eu", {"most": 2}])
    renders(
        "template", "{{ var.value.region }} {{ var.json.limits.most + 1 }} {{ var.value.get('unset', '-') }}", "eu 3 -"
    )
    PythonOperator(task_id="not_json", python_callable=lambda: Variable.get("region", deserialize_json=True))
