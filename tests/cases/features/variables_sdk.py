"""The SDK's Variable names its fallback `default`, and can set and delete."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3 var=region=eu
from datetime import datetime

import airflow
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG("variables_sdk", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    reads(
        "default", lambda c: [Variable.get("region", default="us"), Variable.get("unset", default=None)], ["eu", None]
    )
    PythonOperator(task_id="old_keyword", python_callable=lambda: Variable.get("region", default_var="us"))
    write = PythonOperator(task_id="write", python_callable=lambda: Variable.set("seen", [1, 2], serialize_json=True))
    read = reads("read", lambda c: Variable.get("seen", deserialize_json=True), [1, 2])
    delete = PythonOperator(task_id="delete", python_callable=lambda: Variable.delete("seen"))
    write >> read >> delete >> reads("gone", lambda c: Variable.get("seen", default="gone"), "gone")
