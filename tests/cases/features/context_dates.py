"""The dates of a scheduled run in a zone: all are in UTC."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import airflow
import pendulum
from airflow import DAG
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


with DAG(
    "context_dates", schedule="30 6 * * *", start_date=pendulum.datetime(2026, 2, 1, tz="Asia/Tokyo"), catchup=False
):
    reads(
        "texts",
        lambda c: [c[key] for key in ("ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz")],
        ["2026-02-03", "20260203", "2026-02-03T21:30:00+00:00", "20260203T213000", "20260203T213000+0000"],
        ["2026-02-04", "20260204", "2026-02-04T21:30:00+00:00", "20260204T213000", "20260204T213000+0000"],
    )
    reads(
        "moments",
        lambda c: [c[key].isoformat() for key in ("logical_date", "data_interval_start", "data_interval_end")],
        ["2026-02-03T21:30:00+00:00", "2026-02-03T21:30:00+00:00", "2026-02-04T21:30:00+00:00"],
        ["2026-02-04T21:30:00+00:00", "2026-02-04T21:30:00+00:00", "2026-02-04T21:30:00+00:00"],
    )
    reads("printed", lambda c: str(c["logical_date"]), "2026-02-03 21:30:00+00:00", "2026-02-04 21:30:00+00:00")
    reads(
        "is_pendulum",
        lambda c: [isinstance(c[key], pendulum.DateTime) for key in ("logical_date", "data_interval_end")],
        [True, True],
    )
    reads("in_zone", lambda c: c["logical_date"].in_timezone(c["dag"].timezone).hour, 6)
    reads(
        "run_id", lambda c: c["run_id"], "scheduled__2026-02-03T21:30:00+00:00", "scheduled__2026-02-04T21:30:00+00:00"
    )
    reads("key", lambda c: c["task_instance_key_str"], "context_dates__key__20260203", "context_dates__key__20260204")
    reads(
        "others",
        lambda c: [
            c.get(key, "absent")
            for key in ("test_mode", "templates_dict", "inlets", "expanded_ti_count", "map_index_template")
        ],
        [False, None, [], None, None],
        ["absent", None, [], "absent", None],
    )
