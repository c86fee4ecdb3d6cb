"""Every way to ask the time gives the simulated one, which for a coming run is when it falls due."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 until=2026-02-06T06:00:00+00:00
import time
from datetime import date, datetime, timezone

import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator

with DAG("clock_in_tasks", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):

    @task.branch
    def today():
        days = {
            datetime.now().day,
            datetime.utcnow().day,
            datetime.now(timezone.utc).day,
            date.today().day,
            pendulum.now().day,
            pendulum.today().day,
            time.gmtime().tm_mday,
            int(time.strftime("%d")),
            datetime.fromtimestamp(time.time()).day,
        }
        return [f"day_{day}" for day in days]

    today() >> [EmptyOperator(task_id=name) for name in ("day_5", "day_6")]
