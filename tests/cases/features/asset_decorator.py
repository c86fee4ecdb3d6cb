"""An `@asset` function is a DAG with one task."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3 until=2026-02-06T12:00:00+00:00
import airflow
from airflow.sdk import asset

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


@asset(schedule="@daily")
def asset_decorator(self, context):
    expect([self.name, context["task"].task_id], ["asset_decorator", "asset_decorator"])
