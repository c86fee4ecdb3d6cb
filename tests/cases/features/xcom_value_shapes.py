"""What comes back after a value has been stored as an XCom."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

import airflow
import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.providers.standard.operators.python import PythonOperator

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


@dataclass
class Point:
    x: int


VALUES = {
    "tuple": (1, (2, 3)),
    "set": {1},
    "number_keys": {1: "a"},
    "decimal": Decimal("1.5"),
    "date": date(2026, 1, 2),
    "delta": timedelta(hours=1),
    "falsy": [0, "", None, False],
    "zero": 0,
    "none": None,
    "moment": pendulum.datetime(2026, 1, 2, tz="Europe/Paris"),
}


def stored(name, *wanted):
    source = PythonOperator(task_id=name, python_callable=lambda: VALUES[name])
    task(task_id=f"{name}_back")(lambda value: expect([type(value).__name__, str(value)], *wanted))(source.output)


with DAG("xcom_value_shapes", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    stored("tuple", ["tuple", "(1, (2, 3))"])
    stored("set", ["set", "{1}"])
    stored("number_keys", ["dict", "{'1': 'a'}"])
    stored("decimal", ["Decimal", "1.5"])
    stored("date", ["date", "2026-01-02"])
    stored("delta", ["timedelta", "1:00:00"])
    stored("falsy", ["list", "[0, '', None, False]"])
    stored("zero", ["int", "0"])
    stored("none", ["NoneType", "None"])
    stored("moment", ["DateTime", "2026-01-02 00:00:00+01:00"])
