"""TaskFlow with logging, a temporary file and a branch on a computed share."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
import csv
import logging
import statistics
import tempfile
from datetime import datetime
from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def does(name, step="ok", **options):
    return PythonOperator(task_id=name, python_callable=act, op_args=[step], **options)


log = logging.getLogger(__name__)

with DAG("pipeline_quality_gate", schedule="@daily", start_date=datetime(2026, 2, 2), catchup=True):

    @task(multiple_outputs=True)
    def extract(ds=None):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"{ds}.csv")
            file.write_text("amount\n" + "\n".join(str(n * int(ds[-1])) for n in range(5)))
            with file.open() as lines:
                amounts = [int(row["amount"]) for row in csv.DictReader(lines)]
        log.info("read %d rows", len(amounts))
        return {"mean": statistics.mean(amounts), "day": ds}

    @task.branch
    def check(mean):
        return "publish" if mean < 7 else ["alert", "quarantine"]

    (
        check(extract()["mean"])
        >> [does("publish"), does("alert"), does("quarantine")]
        >> EmptyOperator(task_id="end", trigger_rule="none_failed_min_one_success")
    )
