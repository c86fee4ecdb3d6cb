"""Files are split into batches, each is labelled and retried alone, and the results are summed."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import PythonOperator, get_current_context


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


with DAG("expand_batches", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task
    def batches(logical_date):
        files = list(range(logical_date.day * 2 - 4))
        return [files[i : i + 3] for i in range(0, len(files), 3)]

    @task(map_index_template="{{ label }}", retries=1, retry_delay=timedelta(minutes=1), max_active_tis_per_dag=1)
    def load(batch, ti=None):
        get_current_context()["label"] = f"from {batch[0]}"
        act("fail" if ti.map_index == 1 and ti.try_number == 1 else "ok")
        return {"rows": len(batch)}

    @task.short_circuit(trigger_rule="none_failed")
    def enough(results):
        return sum(result["rows"] for result in results or []) > 3

    enough(load.expand(batch=batches())) >> does("publish")
