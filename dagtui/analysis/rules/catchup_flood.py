"""A DAG that starts a great many runs as soon as it is unpaused."""

from collections.abc import Iterator

from msgspec.structs import replace

from dagtui.analysis.rules.problem import Planned, Problem
from dagtui.analysis.survey import Survey
from dagtui.drawing.dates import instant_words
from dagtui.model.errors import TooManyRunsError
from dagtui.model.limits import MOST_RUNS

_FIX = "Set catchup=False, or move start_date up to the first run that you want."


def find(survey: Survey) -> Iterator[Problem]:
    if {"catchup", "max_active_runs"} <= survey.bench.reader.keywords(survey.pipeline.source):
        return  # its author has asked for a catch-up, and set its pace
    scenario = replace(survey.bench.scenario, until=None, next_runs=0, manual_runs=(), backfills=())
    try:
        timeline = survey.plan(scenario).timeline
    except TooManyRunsError:
        scenario = replace(scenario, since=None, last_runs=survey.bench.settings.max_catchup + 1)
        shown_by = Planned(scenario, survey.plan(scenario).timeline[0])
        yield Problem(f"Unpausing this DAG starts a catch-up of more than {MOST_RUNS:,} runs.", _FIX, shown_by)
        return
    if len(timeline) > max(survey.bench.settings.max_catchup, 1):
        message = (
            f"Unpausing this DAG starts a catch-up of {len(timeline):,} runs, from {instant_words(timeline[0].key)}."
        )
        yield Problem(message, _FIX, Planned(scenario, timeline[0]))
