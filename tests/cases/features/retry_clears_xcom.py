"""A new try starts without the XComs of the last."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG("retry_clears_xcom", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task(retries=1)
    def flaky(ti):
        if ti.try_number == 1:
            ti.xcom_push(key="progress", value=1)
            raise ValueError("planned")

    @task
    def broken(ti):
        ti.xcom_push(key="progress", value=2)
        raise ValueError("planned")

    flaky() >> reads("cleared", lambda c: c["ti"].xcom_pull(task_ids="flaky", key="progress"), None)
    broken() >> reads(
        "kept", lambda c: c["ti"].xcom_pull(task_ids="broken", key="progress"), 2, trigger_rule="all_done"
    )
