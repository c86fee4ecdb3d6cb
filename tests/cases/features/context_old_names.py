"""The names that Airflow 2 keeps from before data intervals."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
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


with DAG("context_old_names", schedule_interval="0 6 * * MON", start_date=datetime(2026, 1, 1), catchup=False):
    reads(
        "moments",
        lambda c: [c[key].isoformat() for key in ("execution_date", "next_execution_date", "prev_execution_date")],
        ["2026-01-26T06:00:00+00:00", "2026-02-02T06:00:00+00:00", "2026-01-19T06:00:00+00:00"],
    )
    reads(
        "days",
        lambda c: [str(c[f"{key}_ds"]) for key in ("next", "prev", "yesterday", "tomorrow")],
        ["2026-02-02", "2026-01-19", "2026-01-25", "2026-01-27"],
    )
    reads(
        "bare_days",
        lambda c: [str(c[f"{key}_ds_nodash"]) for key in ("next", "prev", "yesterday", "tomorrow")],
        ["20260202", "20260119", "20260125", "20260127"],
    )
    reads(
        "following", lambda c: c["dag"].following_schedule(c["execution_date"]).isoformat(), "2026-02-02T06:00:00+00:00"
    )
    reads(
        "previous", lambda c: c["dag"].previous_schedule(c["execution_date"]).isoformat(), "2026-01-19T06:00:00+00:00"
    )
    reads(
        "on_objects",
        lambda c: [
            c["ti"].execution_date.isoformat(),
            c["dag_run"].execution_date.isoformat(),
            c["dag_run"].external_trigger,
            c["dag"].schedule_interval,
        ],
        ["2026-01-26T06:00:00+00:00", "2026-01-26T06:00:00+00:00", False, "0 6 * * MON"],
    )
    PythonOperator(
        task_id="provide_context", python_callable=lambda ds, **_: expect(ds, "2026-01-26"), provide_context=True
    )
