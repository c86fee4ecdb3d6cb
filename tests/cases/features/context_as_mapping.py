"""The context and `params` used as the mappings that they are."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import copy
import json
from datetime import datetime

import airflow
from airflow import DAG
from airflow.models.param import Param
from airflow.operators.python import PythonOperator, get_current_context

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def renders(name, template, *wanted, **options):
    """A task that succeeds only if the template renders as wanted. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda got: expect(got, *wanted), op_args=[template], **options)


with DAG(
    "context_as_mapping",
    schedule="@daily",
    start_date=datetime(2026, 2, 1),
    catchup=False,
    params={"size": Param(2, type="integer"), "nested": {"a": [1]}},
):
    reads("format", lambda c: "{ds}/{params[size]}".format(**c), "2026-02-04/2", "2026-02-05/2")
    reads(
        "params_type",
        lambda c: [isinstance(c["params"], dict), json.dumps(c["params"], sort_keys=True), {**c["params"]}["size"]],
        [True, '{"nested": {"a": [1]}, "size": 2}', 2],
    )
    reads("params_copy", lambda c: copy.deepcopy(c["params"])["nested"], {"a": [1]})
    reads("conf_or_params", lambda c: (c["dag_run"].conf or {}).get("size", c["params"]["size"]), 2)
    changes = PythonOperator(
        task_id="changes", python_callable=lambda params: params.update(size=9) or params["nested"]["a"].append(2)
    )
    changes >> reads("unchanged", lambda c: [c["params"]["size"], c["params"]["nested"]], [2, {"a": [1]}])
    reads("renders_itself", lambda c: c["task"].render_template("{{ params.size }}", get_current_context()), "2")
    renders(
        "attribute_or_method",
        "{{ params.nested.a[0] }} {{ params.get('other', 3) }} {{ params.nested | tojson }}",
        '1 3 {"a": [1]}',
    )
    renders(
        "names",
        "{{ task.owner }} {{ task_instance.task_id }} {{ dag_run.run_id == run_id }} {{ dag_run.logical_date | ds }}",
        "airflow names True 2026-02-04",
        "airflow names True 2026-02-05",
    )
