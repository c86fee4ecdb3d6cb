"""Transforming, pairing and joining results before expanding over them."""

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


with DAG("expand_map_zip_concat", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    steps = task(task_id="steps")(lambda: ["ok", "skip", "fail"])()
    numbers = task(task_id="numbers")(lambda: [1, 2])()
    same = task(lambda value: value)

    def gathered(name, source, *wanted):
        results = same.override(task_id=name).expand(value=source)
        task(task_id=f"{name}_results")(lambda values: expect([str(value) for value in values], *wanted))(results)

    same.override(task_id="map_raises").expand(value=steps.map(act))
    gathered("map_twice", numbers.map(lambda n: n + 1).map(lambda n: n * 10), ["20", "30"])
    gathered("zip", steps.zip(numbers).map(lambda pair: list(pair)), ["['ok', 1]", "['skip', 2]"])
    gathered(
        "zip_filled",
        steps.zip(numbers, fillvalue=0).map(lambda pair: list(pair)),
        ["['ok', 1]", "['skip', 2]", "['fail', 0]"],
    )
    gathered("concat", numbers.concat(steps), ["1", "2", "ok", "skip", "fail"])
