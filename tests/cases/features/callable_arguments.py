"""How a callable's parameters are filled from the context, `op_args` and `op_kwargs`."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime
from functools import partial

import airflow
from airflow import DAG
from airflow.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


class Job:
    def __call__(self, ds):
        expect(ds, "2026-02-04", "2026-02-05")


def label(prefix, ds, suffix="!"):
    expect(prefix + ds + suffix, "day 2026-02-04!", "day 2026-02-05!")


with DAG("callable_arguments", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    PythonOperator(task_id="object", python_callable=Job())
    PythonOperator(task_id="partial", python_callable=partial(label, "day "))
    PythonOperator(task_id="keywords_win", python_callable=lambda ds: expect(ds, "mine"), op_kwargs={"ds": "mine"})
    PythonOperator(task_id="unused_keyword", python_callable=lambda: None, op_kwargs={"extra": 1})
    PythonOperator(
        task_id="context_beats_default", python_callable=lambda ds="mine": expect(ds, "2026-02-04", "2026-02-05")
    )
    PythonOperator(task_id="position_names_a_key", python_callable=lambda ds: None, op_args=["mine"])
    PythonOperator(task_id="unknown_parameter", python_callable=lambda table: None)
    PythonOperator(
        task_id="templates_dict",
        python_callable=lambda templates_dict: expect(templates_dict, {"day": "2026-02-04"}, {"day": "2026-02-05"}),
        templates_dict={"day": "{{ ds }}"},
    )
