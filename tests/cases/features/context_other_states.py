"""A last task looks at how the others ended, to fail the run if any did."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2
from datetime import datetime

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.utils.state import State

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


with DAG("context_other_states", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    (
        [does("good"), does("bad", "fail"), does("idle", "skip")]
        >> EmptyOperator(task_id="done", trigger_rule="all_done")
        >> [
            reads(
                "all",
                lambda c: sorted(
                    (ti.task_id, str(ti.state))
                    for ti in c["dag_run"].get_task_instances()
                    if ti.task_id in ("good", "bad", "idle")
                ),
                [("bad", "failed"), ("good", "success"), ("idle", "skipped")],
            ),
            reads(
                "failed",
                lambda c: [ti.task_id for ti in c["dag_run"].get_task_instances(state=[State.FAILED])],
                ["bad"],
            ),
            reads(
                "one",
                lambda c: [
                    c["dag_run"].get_task_instance("idle").state == State.SKIPPED,
                    c["dag_run"].get_task_instance("missing"),
                ],
                [True, None],
            ),
            reads("current", lambda c: c["dag_run"].get_task_instance("good").current_state(), "success"),
        ]
    )
