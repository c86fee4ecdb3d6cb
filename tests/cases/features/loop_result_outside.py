"""What a task after a loop reads from a task inside it, and a condition that is not a bool."""

# case: now=2026-02-05T12:00:00+00:00 airflow=3
from datetime import datetime

import airflow
from airflow.sdk import DAG, task, task_group

AIRFLOW_3 = airflow.__version__.startswith("3")


def expect(got, wanted, on_3=...):
    if AIRFLOW_3 and on_3 is not ...:
        wanted = on_3
    assert repr(got) == repr(wanted), f"{got!r} is not {wanted!r}"


with DAG("loop_result_outside", schedule="@daily", start_date=datetime(2026, 2, 1), catchup=False) as dag:

    @task_group
    def count():
        @task
        def number(*, loop):
            return loop.index

        number()

    count.loop(max_iterations=2)
    task(task_id="read")(lambda values: expect(values if isinstance(values, int) else list(values), [1, 2]))(
        dag.get_task("count.number").output
    )
    count.override(group_id="vague").loop(max_iterations=2, until=lambda: 1)
