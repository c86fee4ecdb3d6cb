"""With no start date, `run_immediately` decides whether the last missed time gets a run."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3 until=2026-02-06T12:00:00+00:00
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronTriggerTimetable

with DAG(
    "schedule_trigger_run_immediately", schedule=CronTriggerTimetable("0 3 * * *", timezone="UTC", run_immediately=True)
):
    EmptyOperator(task_id="work")
