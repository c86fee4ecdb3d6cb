"""The results of a task that expanded to one instance, pulled by hand and passed as an argument."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG("xcom_single_instance", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    each = task(task_id="each")(act).expand(step=["only"])
    each >> reads("pulled", lambda c: c["ti"].xcom_pull(task_ids="each")[0], "only", "o")
    task(task_id="passed")(lambda values: expect(values[0], "only"))(each)
