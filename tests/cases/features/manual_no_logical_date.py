"""A run with no logical date has no dates in its context, and what needs them fails."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3 manual-date=none
from datetime import datetime

import airflow
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.providers.standard.operators.python import PythonOperator, ShortCircuitOperator
from airflow.providers.standard.operators.weekday import BranchDayOfWeekOperator
from airflow.sdk import DAG, task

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


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("manual_no_logical_date", schedule="@daily", start_date=datetime(2026, 2, 5)):
    undated = ShortCircuitOperator(task_id="undated", python_callable=lambda dag_run: dag_run.logical_date is None)
    undated >> [
        reads(
            "keys",
            lambda c: sorted(c),
            [
                "conn",
                "dag",
                "dag_run",
                "inlet_events",
                "inlets",
                "macros",
                "map_index_template",
                "outlet_events",
                "outlets",
                "params",
                "partition_date",
                "partition_key",
                "prev_end_date_success",
                "prev_start_date_success",
                "run_id",
                "task",
                "task_instance",
                "task_instance_key_str",
                "task_reschedule_count",
                "task_state_store",
                "templates_dict",
                "ti",
                "triggering_asset_events",
                "var",
            ],
        ),
        reads("run_after", lambda c: c["dag_run"].run_after.isoformat(), "2026-02-05T12:00:00+00:00"),
        task(task_id="optional_argument")(lambda logical_date=None: expect(logical_date, None))(),
        task(task_id="decorated_argument")(lambda ds: expect(ds, None))(),
        PythonOperator(task_id="required_argument", python_callable=lambda ds: ds),
        does("template", "{{ ds }}"),
    ]
    LatestOnlyOperator(task_id="latest") >> does("deploy")
    BranchDayOfWeekOperator(
        task_id="weekday",
        week_day="Thursday",
        use_task_logical_date=True,
        follow_task_ids_if_true="yes",
        follow_task_ids_if_false="no",
    ) >> [does("yes"), does("no")]
