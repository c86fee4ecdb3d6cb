"""Cases that mix features, as real pipelines do. The seed picks the kind, which sets what a case has most of."""

from __future__ import annotations

from random import Random

from generator.flows import flow
from generator.source import whole_file
from generator.timetables import schedule

KINDS = [
    "deciders", "timetable", "dynamic", "data", "waits", "teardown", "timetable", "history", "deciders", "manual",
    "sdk", "timetable", "dynamic", "data", "failfast", "deciders", "timetable", "waits", "history", "dynamic",
    "teardown", "timetable", "data", "manual", "legacy",
]  # fmt: skip


def mixed_case(seed: int) -> tuple[str, str]:
    """The case's name and text."""
    rng, kind = Random(seed), KINDS[seed % len(KINDS)]
    name = f"{kind}_{seed}"
    case, body = (schedule if kind == "timetable" else flow)(rng, name, kind)
    text = whole_file(rng, body, sdk="airflow=3" in case)
    return name, f'"""Generated from seed {seed}."""\n# case: {case}\n{text}'
