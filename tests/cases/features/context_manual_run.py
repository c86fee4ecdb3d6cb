"""The dates and names of a manual run."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
from datetime import datetime

import airflow
from airflow import DAG
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG("context_manual_run", schedule="@daily", start_date=datetime(2026, 2, 5, 1), catchup=True):
    reads(
        "run",
        lambda c: [c["run_id"], c["dag_run"].run_type == "manual", c["dag_run"].conf],
        ["manual__2026-02-05T12:00:00+00:00", True, {}],
    )
    reads(
        "moments",
        lambda c: [c[key].isoformat() for key in ("logical_date", "data_interval_start", "data_interval_end")],
        ["2026-02-05T12:00:00+00:00", "2026-02-04T00:00:00+00:00", "2026-02-05T00:00:00+00:00"],
        ["2026-02-05T12:00:00+00:00", "2026-02-05T12:00:00+00:00", "2026-02-05T12:00:00+00:00"],
    )
    reads(
        "old_names",
        lambda c: [str(c.get(key)) for key in ("next_ds", "prev_ds", "next_execution_date")],
        ["2026-02-05", "2026-02-05", "2026-02-05 12:00:00+00:00"],
        ["None", "None", "None"],
    )
