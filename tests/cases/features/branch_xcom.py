"""What deciders leave in XCom."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG("branch_xcom", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    route = BranchPythonOperator(task_id="route", python_callable=lambda: ["returned", "followed"])
    route >> reads("returned", lambda c: c["ti"].xcom_pull(task_ids="route"), ["returned", "followed"])
    route >> reads(
        "followed",
        lambda c: sorted(c["ti"].xcom_pull(task_ids="route", key="skipmixin_key")["followed"]),
        ["followed", "returned"],
    )
    gate = ShortCircuitOperator(task_id="gate", python_callable=lambda: [1, 2])
    gate >> reads("passed_on", lambda c: c["ti"].xcom_pull(task_ids="gate"), [1, 2])
