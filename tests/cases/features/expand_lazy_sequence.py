"""What a mapped task's results are to the task that gathers them."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import json
from datetime import datetime

import airflow
from airflow import DAG
from airflow.decorators import task

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


with DAG("expand_lazy_sequence", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    each = task(task_id="each")(lambda number: number * 2).expand(number=[1, 2, 3])
    task(task_id="is_a_list")(lambda values: expect(isinstance(values, list), False))(each)
    task(task_id="sequence")(
        lambda values: expect(
            [sum(values), len(values), values[1], 4 in values, list(values[1:])], [12, 3, 4, True, [4, 6]]
        )
    )(each)
    task(task_id="as_json")(lambda values: json.dumps(values))(each)
    task(task_id="added_to_a_list")(lambda values: values + [8])(each)
    passed_on = task(task_id="passed_on")(lambda values: values)(each)
    task(task_id="received")(lambda values: expect(values, [2, 4, 6]))(passed_on)
