"""The two import paths of `LatestOnlyOperator`, over past, manual and coming runs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 until=2026-02-06T12:00:00+00:00 manual=1
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.latest_only import LatestOnlyOperator as CoreLatestOnly
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator as ProviderLatestOnly
from airflow.timetables.trigger import CronTriggerTimetable

with DAG(
    "latest_only_both_paths",
    schedule=CronTriggerTimetable("0 0 * * *", timezone="UTC"),
    start_date=datetime(2026, 2, 4),
    catchup=True,
):
    CoreLatestOnly(task_id="core") >> EmptyOperator(task_id="after_core")
    ProviderLatestOnly(task_id="provider") >> EmptyOperator(task_id="after_provider")
