"""A user's sensor keeps its attributes between pokes only in poke mode."""

# case: now=2026-02-05T12:00:00+00:00 airflow=2,3
from datetime import datetime

from airflow import DAG
from airflow.sensors.base import BaseSensorOperator


class ThirdPoke(BaseSensorOperator):
    template_fields = ("day",)

    def __init__(self, day, **kwargs):
        super().__init__(poke_interval=60, timeout=210, **kwargs)
        self.day, self.pokes = day, 0

    def poke(self, context):
        self.pokes += 1
        return self.pokes == 3 and self.day == context["ds"]


with DAG("sensor_own_class", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False):
    ThirdPoke(task_id="poke", day="{{ ds }}")
    ThirdPoke(task_id="reschedule", day="{{ ds }}", mode="reschedule")
