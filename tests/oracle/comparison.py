"""What to ask `dagtui run` about a case, and where its answer differs from the recording."""

from __future__ import annotations

import json
from itertools import zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the tests import this file from outside its folder
    from cases import Case

RUN_FIELDS = ("run_type", "logical_date", "data_interval_start", "data_interval_end")


def arguments(case: Case, major: int) -> list[str]:
    words = ["run", str(case.path), "--dag", case.dag_id, "--airflow", str(major), "--now", case.now]
    options = {"--from": case.since, "--until": case.until, "--manual-date": case.manual_date, "--conf": case.conf}
    words += [word for option in options.items() if option[1] for word in option]
    words += ["--manual"] if case.manual else []
    words += ["--backfill", *case.backfill] if case.backfill else []
    for option, values in (("--param", case.params), ("--var", case.variables)):
        words += [word for key, value in values.items() for word in (option, f"{key}={value}")]
    return [*words, "--format", "json"]


def first_difference(case: Case, major: int, exit_code: int, stdout: str, stderr: str) -> str | None:
    """None if the command's output agrees with what Airflow did."""
    recording = json.loads(case.recording(major).read_text(encoding="utf-8"))
    failure = f"no result: exit {exit_code}: {stderr.strip()[-200:]}"
    try:
        answer = json.loads(stdout)
    except ValueError:
        return failure
    if "refused" in recording:
        refused = exit_code == 1 and any(error["line"] for error in answer["errors"])  # a crash of ours has no line
        return None if refused else f"Airflow refuses the file, dagtui does not: {recording['refused']}"
    if exit_code or not answer["dags"]:
        return failure
    return difference_in_runs(recording["runs"], answer["dags"][0]["runs"])


def difference_in_runs(recorded: list[dict], simulated: list[dict]) -> str | None:
    for number, (theirs, ours) in enumerate(zip_longest(recorded, simulated), 1):
        if not (theirs and ours):
            return f"Airflow made {len(recorded)} runs, dagtui {len(simulated)}"
        states = ours.get("states", {})
        tasks = sorted(theirs["states"].keys() | states.keys())
        pairs = [(field, theirs[field], ours.get(field)) for field in RUN_FIELDS]
        pairs += [(task, theirs["states"].get(task), states.get(task)) for task in tasks]
        for name, expected, got in [*pairs, ("the run's state", theirs["state"], ours.get("state"))]:
            if expected != got:
                return f"run {number}, {name}: Airflow {expected}, dagtui {got}"
    return None
