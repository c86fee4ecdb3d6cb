"""An `ExternalTaskSensor` that waits for a logical date which the other DAG's timetable never makes."""

from collections.abc import Iterator
from datetime import timedelta

from msgspec.structs import replace

from dagtui.analysis import windows
from dagtui.analysis.graph import following
from dagtui.analysis.rules.problem import Problem
from dagtui.analysis.sighting import Sighting, plan
from dagtui.analysis.survey import Survey
from dagtui.client.simulator import Simulator
from dagtui.drawing.dates import instant_words, run_name
from dagtui.model.errors import DagtuiError
from dagtui.model.instant import DAY, Instant, to_datetime
from dagtui.model.pipeline import Pipeline, TaskKind
from dagtui.model.states import RunType

_SAMPLED_RUNS = 32
_SLACK = timedelta(days=35)  # a run falls due up to an interval after its logical date

Wait = tuple[Instant, Sighting]


def find(survey: Survey) -> Iterator[Problem]:
    for (sensor, dag_id), waits in _waits(survey).items():
        if (other := survey.bench.named(dag_id)) and (problem := _first_in_vain(survey, sensor, waits, *other)):
            yield problem


def _waits(survey: Survey) -> dict[tuple[str, str], list[Wait]]:
    """What each sensor waits for, in a sample of the scheduled runs."""
    waits: dict[tuple[str, str], list[Wait]] = {}
    sensors = [task for task in survey.pipeline.tasks if task.kind is TaskKind.SENSOR]
    if not any(_awaits_a_run(survey, sensor.task_id) for sensor in sensors):
        return waits
    for seen in _sampled_runs(survey):
        for instance in seen.detail.tasks.values():
            if awaited := instance.awaits:
                key = instance.task_id, awaited.dag_id
                waits.setdefault(key, []).extend((date, seen) for date in awaited.logical_dates)
    return waits


def _awaits_a_run(survey: Survey, task_id: str) -> bool:
    seen = next((seen for seen in survey.sightings if seen.ran(task_id)), None)
    instances = seen.instances(task_id) if seen else []
    return any(one.awaits and survey.bench.named(one.awaits.dag_id) for one in instances)


def _sampled_runs(survey: Survey) -> list[Sighting]:
    """The next few runs, a spread of the year's, and one of each outcome."""
    seen = survey.scheduled[:_SAMPLED_RUNS]
    if seen and survey.unsure:
        forced = (*(following(task, task.downstream) for task in survey.unsure), *survey.scenario.forced)
        seen = survey.sight(replace(seen[0].scenario, forced=forced))[:_SAMPLED_RUNS]
    if not seen:
        return []
    history = seen[0].history
    coming = range(history.timeline.past, len(history))
    indexes = sorted({*coming[: _SAMPLED_RUNS // 4], *coming[:: len(coming) // _SAMPLED_RUNS + 1]})
    sample = [*(seen[0].at(index) for index in indexes), *seen]
    return [one for one in sample if one.run.run_type is RunType.SCHEDULED]


def _first_in_vain(
    survey: Survey, sensor: str, waits: list[Wait], simulator: Simulator, other: Pipeline
) -> Problem | None:
    dates = [date for date, _ in waits]
    if not dates or not other.schedule.makes_runs:
        return None
    scenario = replace(
        windows.only_schedule(survey.scenario),
        since=to_datetime(min(dates) - DAY),
        until=max(to_datetime(max(dates)), survey.bench.now) + _SLACK,
        # Catch-up gives the dates of a cron line that have passed. It would shift those of a plain interval.
        catchup=True if other.schedule.cron else survey.scenario.catchup,
    )
    try:
        history = plan(simulator, other, scenario)
    except DagtuiError:  # told when that pipeline is checked
        return None
    made, schedule = history.timeline.logical_dates, history.pipeline.schedule
    if not made:
        return None
    known_from = min(dates) if schedule.catchup or schedule.cron else made[0]
    for date, seen in waits:
        if history.timeline.find(date) is None and known_from <= date and (date < made[-1] or schedule.end_date):
            after = min(history.timeline.first_from(date), len(made) - 1)
            nearest = made[after - 1] if after and made[after] > date else made[after]
            return Problem(
                f"{sensor} waits for a run of {other.dag_id} at {instant_words(date)} in {run_name(seen.run)}, "
                f"but that DAG's schedule, {schedule.summary}, makes none then.",
                f"Make execution_delta or execution_date_fn give a date that it has, like {instant_words(nearest)}.",
                seen,
                survey.graph.tasks[sensor],
                doubts=other.partial,
            )
    return None
