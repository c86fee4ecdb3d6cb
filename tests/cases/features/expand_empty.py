"""An empty expansion is skipped; a task that gathers it runs only under a rule that allows that."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


with DAG("expand_empty", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    nothing = task(task_id="nothing")(lambda: [])()
    each = task(task_id="each")(act).expand(step=nothing)
    task(task_id="strict")(lambda values: None)(each)
    task(task_id="lenient", trigger_rule="none_failed")(
        lambda values: expect(values if values is None else list(values), None, [])
    )(each)
    task(task_id="again", trigger_rule="none_failed")(act).expand(step=each)
    task(task_id="literal")(act).expand(step=[])
