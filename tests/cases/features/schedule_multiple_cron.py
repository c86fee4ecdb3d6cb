"""Two cron lines that name the same moment make one run."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, MultipleCronTriggerTimetable

with DAG(
    "schedule_multiple_cron",
    schedule=MultipleCronTriggerTimetable("0 0,9 * * *", "0 */12 * * *", timezone="UTC"),
    start_date=datetime(2026, 2, 4),
    catchup=True,
):
    EmptyOperator(task_id="work")
