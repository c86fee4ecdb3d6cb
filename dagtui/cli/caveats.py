"""What an output must say about the things that the simulation could not know."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dagtui.client.simulator import Simulator
from dagtui.model.doubts import Doubt, DoubtKind, Input, InputStatus
from dagtui.model.history import History
from dagtui.model.pipeline import Pipeline
from dagtui.model.reasons import RunDetail
from dagtui.model.states import Outcome, State

_SCHEDULE_WORDS = ("schedule", "cron", "interval", "env", "stage", "prod", "deploy")
_Mark = Literal["assumed", "undecided"]


class Caveat(NamedTuple):
    task_id: str
    mark: _Mark
    run_index: int  # of the first run in which the task has this mark
    doubts: tuple[Doubt, ...]  # the cause there


def find_caveats(simulator: Simulator, history: History) -> list[Caveat]:
    """One for each task that is assumed in some run, and one for each that is undecided in some run."""
    caveats: list[Caveat] = []
    seen: set[tuple[str, _Mark]] = set()
    index = 0
    for outcome_id in dict.fromkeys(history.outcome_ids):
        if unseen := [marked for marked in _marks(history, history.outcomes[outcome_id]) if marked not in seen]:
            seen.update(unseen)
            index = history.outcome_ids.index(outcome_id, index)
            caveats += [found for found in caveats_in_run(simulator, history, index) if found[:2] in unseen]
    return caveats


def caveats_in_run(simulator: Simulator, history: History, index: int) -> list[Caveat]:
    marks = list(_marks(history, history.outcomes[history.outcome_ids[index]]))
    doubts = _doubts_by_task(simulator.explain(history, index)) if marks else {}
    return [Caveat(task_id, mark, index, doubts.get(task_id, ())) for task_id, mark in marks]


def _marks(history: History, outcome: Outcome) -> Iterator[tuple[str, _Mark]]:
    for task_id, cell in zip(history.task_rows, outcome.cells, strict=True):
        if cell.state is State.UNDECIDED or State.UNDECIDED in cell.instances:
            yield task_id, "undecided"
        elif cell.assumed:
            yield task_id, "assumed"


def _doubts_by_task(run: RunDetail) -> dict[str, tuple[Doubt, ...]]:
    """A task that only waits for a decision has the doubts of that decision."""
    found: dict[str, dict[Doubt, None]] = {}
    for detail in run.tasks.values():
        found.setdefault(detail.task_id, {}).update(dict.fromkeys(detail.reason.doubts))
    for detail in run.tasks.values():  # parents come first
        if not detail.reason.doubts:
            for label in detail.reason.because:
                found[detail.task_id].update(found[run.tasks[label].task_id] if label in run.tasks else {})
    return {task_id: tuple(doubts) for task_id, doubts in found.items()}


def unset_inputs(pipeline: Pipeline) -> list[Input]:
    """The Variables and environment variables that the file read as it loaded, and that nobody supplied.

    Those most likely to choose a schedule come first.
    """
    kinds = (DoubtKind.VARIABLE, DoubtKind.ENVIRONMENT)
    unset = (read for read in pipeline.inputs if read.kind in kinds and read.status is not InputStatus.SUPPLIED)
    return sorted(unset, key=lambda read: not any(word in read.name.lower() for word in _SCHEDULE_WORDS))
