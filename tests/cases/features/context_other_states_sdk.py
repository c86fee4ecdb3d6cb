"""On Airflow 3 a task asks `ti` about other tasks and runs; the run has no such methods."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

import airflow
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG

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


with DAG("context_other_states_sdk", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    (
        [does("good"), does("bad", "fail")]
        >> EmptyOperator(task_id="done", trigger_rule="all_done")
        >> [
            reads(
                "states",
                lambda c: sorted(
                    c["ti"]
                    .get_task_states(dag_id=c["ti"].dag_id, task_ids=["good", "bad"], run_ids=[c["run_id"]])[
                        c["run_id"]
                    ]
                    .items()
                ),
                [("bad", "failed"), ("good", "success")],
            ),
            reads(
                "count",
                lambda c: c["ti"].get_ti_count(dag_id=c["ti"].dag_id, states=["failed"], task_ids=["good", "bad"]),
                1,
            ),
            reads("runs", lambda c: c["ti"].get_dr_count(dag_id=c["ti"].dag_id), 1),
            PythonOperator(task_id="old_way", python_callable=lambda dag_run: dag_run.get_task_instances()),
        ]
    )
