"""A mapped group's argument is a real value only inside its tasks."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.decorators import task, task_group
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("expand_over_dicts_in_group", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task_group
    def each(table):
        @task(multiple_outputs=True)
        def split(table):
            return {"name": table["name"], "step": table["step"]}

        parts = split(table)
        task(act)(parts["step"])
        PythonOperator(task_id="classic", python_callable=lambda table: act(table["step"]), op_kwargs={"table": table})

    each.expand(
        table=task(task_id="tables")(lambda: [{"name": "a", "step": "ok"}, {"name": "b", "step": "skip"}])()
    ) >> does("end", trigger_rule="none_failed")
