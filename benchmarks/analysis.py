"""Times check, diff, the testing API and the exports as whole processes, beside `dagtui run` on the same input.

Run it with `python -m benchmarks.analysis`, or call `measure`. Every answer is checked.
"""

import csv
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

NOW = "2026-01-01T00:00"
PIPELINE = """\
from datetime import datetime
from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator
import warehouse

with DAG("timed", schedule_interval={schedule!r}, start_date=datetime.fromisoformat({start!r})):
    first = EmptyOperator(task_id="first")
    gate = ShortCircuitOperator(task_id="gate", python_callable=lambda logical_date: logical_date.day == {day})
    first >> gate >> EmptyOperator(task_id="monthly")
    for number in range({branches}):
        branch = BranchPythonOperator(task_id=f"branch_{{number}}", python_callable=lambda: warehouse.side())
        sides = [EmptyOperator(task_id=f"side_{{number}}_{{side}}") for side in "ab"]
        join = EmptyOperator(task_id=f"join_{{number}}", trigger_rule="none_failed" if number else "all_success")
        first >> branch >> sides >> join
    for number in range({plain_tasks}):
        first >> EmptyOperator(task_id=f"plain_{{number}}")
"""
SUITE = """\
import sys
from dagtui.testing import load
print(load(sys.argv[1]).simulate(now=sys.argv[2]).counts("monthly")["success"])
"""


class Size(NamedTuple):
    name: str
    schedule: str
    start: str
    runs: int
    runs_on_the_first: int  # of a month
    branches: int = 1  # undecided
    plain_tasks: int = 0


SIZES = (
    Size("31 daily runs, 7 tasks", "@daily", "2025-12-01", 31, 1),
    Size("43,824 hourly runs, 7 tasks", "@hourly", "2021-01-01", 43_824, 60 * 24),
    Size("124 runs, 300 tasks, 20 undecided", "0 */6 * * *", "2025-12-01", 124, 4, 20, 217),
)


class Row(NamedTuple):
    work: str
    size: str
    seconds: float
    run_seconds: float

    @property
    def ratio(self) -> float:
        return self.seconds / self.run_seconds


def measure(sizes: tuple[Size, ...] = SIZES, repeats: int = 3) -> Iterator[Row]:
    """The best of `repeats` for each job and size."""
    for size in sizes:
        with TemporaryDirectory() as folder:
            old, new = (_write(Path(folder) / name, size, day) for name, day in (("old", 1), ("new", 2)))
            seconds = {name: _best(name, *job, repeats) for name, job in _jobs(size, old, new).items()}
        beside = seconds.pop("run")
        yield from (Row(name, size.name, spent, beside) for name, spent in seconds.items())


def _write(folder: Path, size: Size, day: int) -> str:
    file = folder / "dags" / "timed.py"
    file.parent.mkdir(parents=True)
    file.write_text(PIPELINE.format(**size._asdict(), day=day))
    return str(file)


def _jobs(size: Size, old: str, new: str) -> dict[str, tuple[list[str], Callable[[str], bool]]]:
    """Python's arguments for each job, and a test of what it prints."""

    def dagtui(command: str, output_format: str, *more: str) -> list[str]:
        return ["-m", "dagtui", command, old, "--now", NOW, "--format", output_format, *more]

    def rules(out: str) -> set[str]:
        return {finding["rule"] for finding in json.loads(out)["findings"]}

    def flips(out: str) -> list[int]:
        return [change["count"] for change in json.loads(out)["dags"][0]["states"]]

    mistakes = {"join-skipped", "catchup-flood"} if size.runs > 100 else {"join-skipped"}
    edges = 2 + 5 * size.branches + size.plain_tasks
    return {
        "run": (dagtui("run", "json"), lambda out: out.count('"run_type"') == size.runs),
        "check": (dagtui("check", "json"), lambda out: rules(out) == mistakes),
        "diff": (
            dagtui("diff", "json", "--against", new, "--until", NOW),
            lambda out: flips(out) == [size.runs_on_the_first] * 2,
        ),
        "testing API": (["-c", SUITE, old, NOW], lambda out: int(out) == size.runs_on_the_first),
        "run as CSV": (dagtui("run", "csv"), lambda out: _rows(out) >= size.runs),
        "run as a table": (dagtui("run", "table"), lambda out: "monthly" in out and out.count("\n") < 50 + 3 * edges),
        "graph as text": (dagtui("graph", "text"), lambda out: "monthly" in out),
        "graph as Mermaid": (dagtui("graph", "mermaid"), lambda out: out.count("->") == edges),
        "graph as SVG": (dagtui("graph", "svg"), lambda out: "monthly" in "".join(ElementTree.XML(out).itertext())),
    }


def _rows(out: str) -> int:
    return sum(1 for _ in csv.DictReader(out.splitlines()))


def _best(name: str, arguments: list[str], is_right: Callable[[str], bool], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
        times.append(time.perf_counter() - started)
    if not (done.stdout and is_right(done.stdout)):
        raise AssertionError(f"{name} gave a wrong answer:\n{done.stdout[:2000]}\n{done.stderr}")
    return min(times)


if __name__ == "__main__":
    print("| Work | Input | Seconds | Beside `dagtui run --format json` |\n|---|---|---|---|")
    for row in measure():
        print(f"| {row.work} | {row.size} | {row.seconds:.2f} | {row.ratio:.2f}x |", flush=True)
