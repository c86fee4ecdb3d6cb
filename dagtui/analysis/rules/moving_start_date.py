"""A start date that is computed from the clock, so that it is another each time the file is parsed."""

from collections.abc import Iterator

from msgspec.structs import replace

from dagtui.analysis import windows
from dagtui.analysis.bench import LATER
from dagtui.analysis.rules.problem import Planned, Problem
from dagtui.analysis.survey import Survey
from dagtui.drawing.dates import instant_words
from dagtui.model.instant import to_datetime, to_instant

_FIX = "Use a fixed start_date, with catchup=False if you want no runs for the past."


def find(survey: Survey) -> Iterator[Problem]:
    start = survey.pipeline.schedule.start_date
    if start is None or not survey.pipeline.schedule.makes_runs:
        return
    later = survey.bench.parsed_later(survey.pipeline)
    if not later or later.schedule.start_date in (None, start):
        return
    scenario = replace(windows.only_schedule(survey.bench.scenario), since=survey.bench.now - LATER, next_runs=2)
    timeline = survey.plan(scenario).timeline
    if len(timeline) < 2 and timeline.past:  # a single run, which is made at once
        return
    message = f"start_date moves with the clock (it is {instant_words(start)} now), so "
    run = timeline[min(timeline.past, len(timeline) - 1)] if len(timeline) else None
    if run and run.due > to_instant(survey.bench.now):
        # Parse the file again when its next run should fall due, and see whether that run still exists.
        then = replace(scenario, now=to_datetime(run.due), next_runs=0)
        if survey.plan(then).timeline.find(run.key) is None:
            message += f"the run of {instant_words(run.key)} is never made: the start date has passed it by then."
            yield Problem(message, _FIX, Planned(scenario, run))
            return
    yield Problem(
        message + "a run that is not made on time, as during a pause, can be lost.", _FIX, Planned(scenario, run)
    )
