"""A timetable that raises makes no more runs."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.timetables.interval import CronDataIntervalTimetable


class TwoDays(CronDataIntervalTimetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        if last_automated_data_interval and last_automated_data_interval.start.day == 2:
            raise KeyError("no calendar for this day")
        return super().next_dagrun_info(
            last_automated_data_interval=last_automated_data_interval, restriction=restriction
        )


with DAG(
    "schedule_own_timetable_raises", schedule=TwoDays("0 0 * * *", "UTC"), start_date=datetime(2026, 2, 1), catchup=True
):
    EmptyOperator(task_id="work")
