"""A task that no run reaches. It is only claimed after every run of a year and of a leap day has been played."""

from collections.abc import Iterator

from msgspec.structs import replace

from dagtui.analysis import windows
from dagtui.analysis.graph import following
from dagtui.analysis.rules.join_skipped import skipped_joins
from dagtui.analysis.rules.problem import Planned, Problem
from dagtui.analysis.sighting import Sighting
from dagtui.analysis.steering import is_steered
from dagtui.analysis.survey import Survey
from dagtui.drawing.text import counted, listed
from dagtui.model.doubts import Doubt, InputStatus
from dagtui.model.history import History
from dagtui.model.instant import DAY, to_datetime
from dagtui.model.pipeline import Task, TaskKind
from dagtui.model.reasons import Cause
from dagtui.model.states import RunType, State

_PASSED_ON = (Cause.TRIGGER_RULE, Cause.NOT_CHOSEN, Cause.GATED)

Suspect = tuple[Task, Sighting, list[Task]]  # a task, a run that skips it, and the tasks that decided so


def find(survey: Survey) -> Iterator[Problem]:
    if not survey.pipeline.schedule.makes_runs:
        return
    if not any(seen.run.run_type is RunType.SCHEDULED for seen in survey.scheduled):
        yield from _idle_schedule(survey)
        return
    suspects = list(_suspects(survey))
    joins = [join for join, _, _ in skipped_joins(survey)] if suspects else []  # they have a rule of their own
    suspects, swept = _sweep(survey, [suspect for suspect in suspects if suspect[0] not in joins])
    # A setting that the file read on loading may reach the decider in ways that we cannot follow.
    doubts = tuple(Doubt(read.kind, read.name) for read in survey.pipeline.inputs if read.status is InputStatus.UNSET)
    for task, seen, deciders in suspects:
        below = sum(not survey.ever_ran(lower.task_id) for lower in survey.graph.below(task.task_id))
        subject = (
            f"{task.task_id} and {counted(below, 'task')} below it never run" if below else f"{task.task_id} never runs"
        )
        cause, fix = _cause_and_fix(task, deciders)
        yield Problem(f"{subject}: {cause} in {_span(swept[0])}.", fix, seen, task, doubts=doubts)


def _idle_schedule(survey: Survey) -> Iterator[Problem]:
    scenario = replace(windows.only_schedule(survey.scenario), last_runs=1, next_runs=1)
    if survey.pipeline.tasks and not survey.pipeline.partial and not len(survey.plan(scenario)):
        message = f"No task ever runs: the schedule {survey.pipeline.schedule.summary} makes no run, now or later."
        yield Problem(message, "Correct the schedule, start_date or end_date.", Planned(scenario, None))


def _suspects(survey: Survey) -> Iterator[Suspect]:
    """The topmost tasks that are always skipped, by decisions that hang on nothing but the date."""
    sightings = [seen for seen in survey.sightings if seen.run.run_type is RunType.SCHEDULED]
    unreached: set[str] = set()
    for task in survey.pipeline.tasks:
        skipping = [seen for seen in sightings if seen.has(task.task_id, State.SKIPPED)]
        if not skipping or any(seen.ran(task.task_id) for seen in sightings):
            continue
        if unreached.isdisjoint(task.upstream):
            closest = max(skipping, key=lambda seen: sum(map(seen.ran, task.upstream)))
            deciders = _blamed(survey, closest, task)
            if deciders == [task]:  # it starts, and skips itself
                continue
            if deciders and not any(one in survey.unsure or is_steered(survey, one) for one in deciders):
                yield task, closest, deciders
        unreached.add(task.task_id)


def _blamed(survey: Survey, seen: Sighting, task: Task) -> list[Task]:
    """The tasks whose own decision skipped this one. None if it is waiting for a failure, or for data."""
    blamed: dict[str, None] = {}
    known: set[str] = set()
    unread = list(seen.instances(task.task_id))
    while unread:
        instance = unread.pop()
        labels = set(instance.reason.because) - known
        known |= labels
        if instance.reason.cause not in _PASSED_ON:
            blamed[instance.task_id] = None
        for above in (seen.detail.tasks[label] for label in sorted(labels) if label in seen.detail.tasks):
            if above.state is State.SKIPPED or instance.reason.cause is not Cause.TRIGGER_RULE:
                unread.append(above)
        if instance.reason.cause in (Cause.FORCED, Cause.NOTHING_TO_MAP):
            return []
    return [survey.graph.tasks[task_id] for task_id in blamed]


def _sweep(survey: Survey, suspects: list[Suspect]) -> tuple[list[Suspect], list[History]]:
    """Plays the whole calendar, with each open decision going every way, until no suspect is left."""
    if not suspects:
        return [], []
    free = [task for task in survey.graph.deciders if task in survey.unsure or is_steered(survey, task)]
    forced = (following(task, task.downstream) for task in free)
    scenario = replace(survey.scenario, forced=(*forced, *survey.scenario.forced))
    swept: list[History] = []
    for window in windows.sweep_windows(scenario, survey.scheduled[0].history):
        judged = 0
        for history in survey.bench.simulator.stream(survey.pipeline, window):
            suspects = [suspect for suspect in suspects if _stays_skipped(suspect, history, judged)]
            judged = len(history.outcomes)
            if not suspects or history.halt:
                return [], []
        if not swept and not _is_long_enough(survey, history):
            return [], []
        swept.append(history)
    return (suspects, swept) if swept else ([], [])


def _is_long_enough(survey: Survey, history: History) -> bool:
    """Whether it holds a year of coming runs, or else all that there will be."""
    coming = history.timeline.dues[history.timeline.past :]
    if coming and coming[-1] - coming[0] >= 366 * DAY:
        return True
    further = replace(windows.only_schedule(survey.scenario), last_runs=0, next_runs=len(coming) + 1)
    return len(survey.plan(further)) <= len(coming)


def _stays_skipped(suspect: Suspect, history: History, first_outcome: int) -> bool:
    task, _, deciders = suspect
    for outcome in history.outcomes[first_outcome:]:
        cell = outcome.cells[history.task_rows[task.task_id]]
        if not {cell.state, *cell.instances} <= {State.SKIPPED, State.ABSENT}:
            return False
        if any(outcome.cells[history.task_rows[decider.task_id]].assumed for decider in deciders):
            return False
    return True


def _cause_and_fix(task: Task, deciders: list[Task]) -> tuple[str, str]:
    names = listed([decider.task_id for decider in deciders])
    if len(deciders) > 1 or deciders[0].task_id not in task.upstream:
        return "its trigger rule is not met", f"Change its trigger rule, or the condition of {names}."
    verb = "picks another side" if deciders[0].kind is TaskKind.BRANCH else "skips it"
    return f"{names} {verb}", f"Correct the condition of {names}, or remove {task.task_id}."


def _span(history: History) -> str:
    if len(history) == 1:
        return "the only run"
    first, last = (to_datetime(history.timeline[index].key).date() for index in (0, len(history) - 1))
    return f"all {counted(len(history), 'run')} from {first} to {last}"
