"""What tasks do with the dates in their context."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timezone

import airflow
from airflow import DAG
from airflow.macros import ds_add
from airflow.providers.standard.operators.python import PythonOperator
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.utils import timezone as airflow_timezone

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG(
    "context_pendulum_arithmetic",
    schedule=CronDataIntervalTimetable("0 0 * * *", "UTC"),
    start_date=datetime(2026, 2, 4),
    catchup=True,
):
    reads("span", lambda c: (c["data_interval_end"] - c["data_interval_start"]).in_hours(), 24)
    reads("age", lambda c: (datetime.now(timezone.utc) - c["logical_date"]).days, 1)
    reads(
        "is_datetime",
        lambda c: [
            isinstance(c["logical_date"], datetime),
            isinstance(datetime.now(), datetime),
            type(datetime.now()) is datetime,
        ],
        [True, True, True],
    )
    reads(
        "zone",
        lambda c: [c["logical_date"].timezone_name, c["logical_date"].tzname(), c["dag"].timezone.name],
        ["UTC", "UTC", "UTC"],
    )
    reads(
        "calendar",
        lambda c: [
            c["logical_date"].week_of_month,
            int(c["logical_date"].day_of_week),
            c["logical_date"].end_of("month").day,
            c["logical_date"].is_past(),
        ],
        [2, 2, 28, True],
    )
    reads(
        "helpers",
        lambda c: [
            ds_add(c["ds"], 1),
            c["macros"].ds_format(c["ds"], "%Y-%m-%d", "%j"),
            airflow_timezone.utcnow().hour,
            str(airflow_timezone.datetime(2026, 1, 1)),
            str(airflow_timezone.parse("2026-01-02")),
        ],
        ["2026-02-05", "035", 12, "2026-01-01 00:00:00+00:00", "2026-01-02 00:00:00+00:00"],
    )
    PythonOperator(task_id="naive_comparison", python_callable=lambda logical_date: logical_date < datetime.now())
