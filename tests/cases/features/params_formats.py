"""A form's worth of params decides a branch."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1 conf={"tables":["a","c"],"note":null,"ratio":1}
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.models.param import Param
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


PARAMS = {
    "tables": Param(["a"], type="array", items={"type": "string"}, examples=["a", "b", "c"], title="Tables"),
    "note": Param("x", type=["null", "string"], maxLength=5),
    "ratio": Param(0.5, type="number", exclusiveMinimum=0),
    "when": Param("2026-01-01T00:00:00+00:00", type="string", format="date-time"),
}

with DAG("params_formats", schedule=None, params=PARAMS):

    @task.branch
    def route(**kwargs):
        params = kwargs["params"]
        return [] if params["note"] else [f"load_{table}" for table in params["tables"]]

    route() >> [does(f"load_{table}") for table in "abc"]
