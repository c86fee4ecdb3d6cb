"""`list`, `run`, `why` and `graph` on any project. Its pipelines run, under the seal."""

import json
import subprocess
from pathlib import Path

from benchmarks.inputs import NOW
from benchmarks.timing import Command, dagtui, duration, side_by_side

HEADING = "| Project | Pipelines | Tasks | `list` | `run` | `why` | `graph` |\n|---|---|---|---|---|---|---|"


def time_commands(project: Path) -> str:
    """`list` and `run` take the whole project, and `why` and `graph` the file of its largest pipeline."""
    listing = dagtui("list", project, "--now", NOW, "--format", "json")
    dags = json.loads(subprocess.run(list(map(str, listing)), capture_output=True, check=False).stdout)["dags"]
    if not dags:
        return f"| {project.name} | 0 | | | | | |"
    largest = max(dags, key=lambda dag: len(dag["tasks"]))
    one = [largest["file"], "--dag", largest["dag_id"], "--now", NOW]
    task = largest["tasks"][-1]["task_id"]
    times = side_by_side(
        Command(listing, lambda out: len(json.loads(out)["dags"]) == len(dags)),
        Command(
            dagtui("run", project, "--now", NOW, "--last", 10, "--format", "json"),
            lambda out: bool(json.loads(out)["dags"]),
        ),
        Command(dagtui("why", *one, "--manual", "--last", 1, "--task", task), lambda out: _answers(out, task)),
        Command(dagtui("graph", *one), lambda out: _answers(out, "")),
        repeats=1,
    )
    cells = [project.name, len(dags), f"{sum(len(dag['tasks']) for dag in dags):,}", *map(duration, times)]
    return f"| {' | '.join(map(str, cells))} |"


def _answers(output: str, task: str) -> bool:
    return bool(output) and not output.startswith("Error") and task in output
