"""What tasks read from `ti`, `dag_run`, `task` and `dag`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
import pendulum
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.python import PythonOperator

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


with DAG(
    "context_objects",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    tags=["sales"],
    description="Objects",
    default_args={"owner": "data", "retries": 0},
):
    reads(
        "ti",
        lambda c: [getattr(c["ti"], name) for name in ("task_id", "dag_id", "run_id", "try_number", "map_index")],
        ["ti", "context_objects", "scheduled__2026-02-04T00:00:00+00:00", 1, -1],
        ["ti", "context_objects", "scheduled__2026-02-05T00:00:00+00:00", 1, -1],
    )
    reads(
        "ti_state",
        lambda c: [
            c["ti"].state == "running",
            c["ti"] is c["task_instance"],
            c["ti"].task.task_id,
            c["ti"].start_date.hour,
        ],
        [True, True, "ti_state", 12],
    )
    reads(
        "run",
        lambda c: [
            c["dag_run"].dag_id,
            c["dag_run"].run_id,
            c["dag_run"].conf,
            c["dag_run"].start_date.hour,
            c["dag_run"].state == "running",
        ],
        ["context_objects", "scheduled__2026-02-04T00:00:00+00:00", {}, 12, True],
        ["context_objects", "scheduled__2026-02-05T00:00:00+00:00", {}, 12, True],
    )
    reads(
        "run_type",
        lambda c: [c["dag_run"].run_type == "scheduled", str(c["dag_run"].run_type), f"{c['dag_run'].run_type}"],
        [True, "scheduled", "scheduled"],
        [True, "DagRunType.SCHEDULED", "DagRunType.SCHEDULED"],
    )
    reads(
        "run_dates",
        lambda c: [str(c["dag_run"].logical_date), isinstance(c["dag_run"].logical_date, pendulum.DateTime)],
        ["2026-02-04 00:00:00+00:00", False],
        ["2026-02-05 00:00:00+00:00", False],
    )
    reads(
        "run_has",
        lambda c: [
            hasattr(c["dag_run"], name)
            for name in ("external_trigger", "execution_date", "run_after", "get_task_instances")
        ],
        [True, True, False, True],
        [False, False, True, False],
    )
    reads(
        "dag",
        lambda c: [
            list(c["dag"].tags),
            c["dag"].description,
            c["dag"].catchup,
            c["dag"].max_active_runs,
            c["dag"].start_date.isoformat(),
            c["dag"].default_args["owner"],
        ],
        [["sales"], "Objects", False, 16, "2026-02-01T00:00:00+00:00", "data"],
    )
    does("above") >> reads(
        "task",
        lambda c: [
            c["task"].owner,
            c["task"].retry_delay.total_seconds(),
            sorted(c["task"].upstream_task_ids),
            c["task"].task_type,
            c["task"].pool,
        ],
        ["data", 300.0, ["above"], "PythonOperator", "default_pool"],
    )
