"""Pipelines of any size."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

NOW = datetime(2026, 2, 5, 12, 30, tzinfo=UTC)
HEADER = """\
import time
from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.latest_only import LatestOnlyOperator
"""
GATED = """
    @task.short_circuit
    def gate(hour, logical_date=None):
        return logical_date.hour == hour

    @task
    def work():
        pass

    for number in range({tasks} // 5):
        below = [EmptyOperator(task_id=f"step_{{number}}_{{side}}") for side in "ab"]
        opened = gate.override(task_id=f"gate_{{number}}")(number % 24) >> work.override(task_id=f"work_{{number}}")()
        opened >> below >> BashOperator(task_id=f"report_{{number}}", bash_command="report")
"""


def write(folder: Path, name: str, runs: int, body: str, zone: str = "UTC", schedule: str = "@hourly") -> Path:
    """On the default schedule, Airflow 2 has `runs` due at NOW."""
    start = NOW.replace(minute=0) - timedelta(hours=runs)
    start_date = f"pendulum.parse({start.isoformat()!r}).in_timezone({zone!r})"
    file = folder / f"{name}.py"
    folder.mkdir(parents=True, exist_ok=True)
    opening = f"with DAG({name!r}, schedule_interval={schedule!r}, start_date={start_date}, catchup=True):"
    file.write_text(f"{HEADER}\n{opening}{body}")
    return file


def gated(folder: Path, runs: int, tasks: int, name: str = "") -> Path:
    return write(folder, name or f"gated_{runs}_{tasks}", runs, GATED.format(tasks=tasks))


def many_files(folder: Path, count: int) -> Path:
    for number in range(count):
        gated(folder / f"files_{count}", 24, 10, f"pipeline_{number}")
    return folder / f"files_{count}"
