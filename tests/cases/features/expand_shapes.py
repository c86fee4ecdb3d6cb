"""Expanding over a list, a dict and two lists at once, and the order of the instances."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


with DAG("expand_shapes", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task
    def describe(left, right="-", *, ti=None):
        return f"{ti.map_index}:{left}{right}"

    @task
    def mapping():
        return {"b": 1, "a": 2}

    def gathered(name, results, *wanted):
        task(task_id=name)(lambda values: expect(list(values), *wanted))(results)

    gathered(
        "product", describe.expand(right=["x", "y"], left=[1, 2, 3]), ["0:1x", "1:2x", "2:3x", "3:1y", "4:2y", "5:3y"]
    )
    gathered("partial", describe.partial(right="!").expand(left=[1, 2]), ["0:1!", "1:2!"])
    gathered("literal_dict", describe.expand(left={"b": 1, "a": 2}), ["0:('b', 1)-", "1:('a', 2)-"])
    gathered("returned_dict", describe.expand(left=mapping()), ["0:('b', 1)-", "1:('a', 2)-"])
    gathered("keywords", describe.expand_kwargs([{"left": 1}, {"left": 2, "right": "?"}]), ["0:1-", "1:2?"])
