"""Macros and filters."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


with DAG(
    "template_macros",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    user_defined_macros={"table": lambda name: f"prod.{name}", "env": "prod"},
    user_defined_filters={"shout": str.upper},
):
    renders("ds_add", "{{ macros.ds_add(ds, -35) }}", "2025-12-31", "2026-01-01")
    renders("ds_format", "{{ macros.ds_format(ds, '%Y-%m-%d', '%d %b %y') }}", "04 Feb 26", "05 Feb 26")
    renders(
        "modules",
        "{{ macros.datetime(2026, 1, 2) + macros.timedelta(hours=3) }} {{ macros.json.dumps([1]) }}",
        "2026-01-02 03:00:00 [1]",
    )
    renders(
        "dateutil",
        "{{ (logical_date + macros.dateutil.relativedelta.relativedelta(months=-1, day=31)) | ds }}",
        "2026-01-31",
    )
    renders(
        "filters",
        "{{ data_interval_end | ds_nodash }} {{ data_interval_end | ts }} {{ data_interval_end | ts_nodash }}",
        "20260205 2026-02-05T00:00:00+00:00 20260205T000000",
    )
    renders("filter_of_none", "{{ none | ds }}", "None")
    renders(
        "pendulum",
        "{{ logical_date.start_of('month').in_timezone('America/New_York').format('YYYY-MM-DD HH') }}",
        "2026-01-31 19",
    )
    renders("own", "{{ table('orders') | shout }} {{ env }}", "PROD.ORDERS prod")
