"""A user's operator defers to a timer, and resumes in the method that it named."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime, timedelta

import airflow
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models import BaseOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


def reads(name, read, *wanted, **options):
    """A task that succeeds only if it reads the wanted value from its context. A second value is Airflow 3's."""
    return PythonOperator(task_id=name, python_callable=lambda **context: expect(read(context), *wanted), **options)


def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


class Pause(BaseOperator):
    def __init__(self, step, patience=None, **kwargs):
        super().__init__(**kwargs)
        self.step, self.patience = step, patience

    def execute(self, context):
        self.defer(
            trigger=TimeDeltaTrigger(timedelta(hours=1)),
            method_name="resume",
            kwargs={"step": self.step},
            timeout=self.patience,
        )

    def resume(self, context, event=None, step=None):
        return act(step)


with DAG("operator_defers", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    ok = Pause(task_id="ok", step="ok")
    ok >> Pause(task_id="skips", step="skip")
    (
        ok
        >> reads("returned", lambda c: c["ti"].xcom_pull(task_ids="ok"), "ok")
        >> Pause(task_id="impatient", step="ok", patience=timedelta(minutes=5))
    )
