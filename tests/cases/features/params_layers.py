"""Params come from the DAG, from default_args and from the task; the nearest wins."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task
from airflow.models.param import Param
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
    "params_layers",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    params={"a": 1, "b": Param(2, type="integer"), "none": Param(None, type=["null", "string"])},
    default_args={"params": {"b": 20, "c": 30}},
) as dag:
    reads("inherited", lambda c: sorted(c["params"].items()), [("a", 1), ("b", 20), ("c", 30), ("none", None)])
    reads(
        "own",
        lambda c: sorted(c["params"].items()),
        [("a", 100), ("b", 20), ("c", 30), ("d", "x"), ("none", None)],
        params={"a": 100, "d": Param("x", enum=["x", "y"])},
    )
    reads("missing", lambda c: c["params"].get("missing", "fallback"), "fallback")
    reads("on_the_dag", lambda c: c["dag"].params["a"], 5)
    task(task_id="as_argument")(lambda value: expect(value, 5))(dag.param("a", 5))
