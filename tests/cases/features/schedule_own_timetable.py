"""A user's timetable: each working day, run at 08:00 on the next day."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3 manual=1
from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable


class AfterWorkday(Timetable):
    def infer_manual_data_interval(self, *, run_after):
        end = run_after.start_of("day")
        return DataInterval(start=end - timedelta(days=1), end=end)

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        start = last_automated_data_interval.end if last_automated_data_interval else restriction.earliest
        while start.weekday() >= 5:
            start += timedelta(days=1)
        end = start + timedelta(days=1)
        return DagRunInfo(run_after=end + timedelta(hours=8), data_interval=DataInterval(start, end))


class WorkdayPlugin(AirflowPlugin):
    name = "workday"
    timetables = [AfterWorkday]


with DAG("schedule_own_timetable", schedule=AfterWorkday(), start_date=datetime(2026, 1, 29), catchup=True):
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="work")
