"""One run while it is played."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dagtui.model.instant import SECOND, Instant, to_iso
from dagtui.model.states import Outcome, State
from dagtui.model.timeline import Run
from dagtui.simulation.execution.xcoms import XComs

if TYPE_CHECKING:
    from dagtui.model.doubts import Doubt
    from dagtui.model.scenario import Forced
    from dagtui.simulation.blueprint import Loop
    from dagtui.simulation.execution.runner import Runner
    from dagtui.simulation.execution.trace import Trace
    from dagtui.simulation.execution.waits import Wait
    from dagtui.simulation.scheduler.paths import Step
    from dagtui.simulation.scheduler.requests import Instance, Result

_NOTHING: dict[Any, Any] = {}


class LiveRun:
    """Most runs need little, so whatever is rare starts as an empty class attribute and is replaced, never changed."""

    step: Step
    outcome: Outcome | None = None  # set when this stands for an earlier run
    trace: Trace | None = None
    forced: dict[int, Forced] = _NOTHING
    undecided: dict[int, int] = _NOTHING  # for each row that could not decide, how many options it has
    picks: dict[int, int] = _NOTHING  # and which of them to take
    open_questions: dict[Instance, list[Result]] = _NOTHING  # the options of each instance that could not decide
    guesses: dict[str, tuple[Doubt, ...]] = _NOTHING  # what each task's XComs rest on, though they have values
    waits: dict[Instance, Wait] = _NOTHING
    variables: dict[str, Any] = _NOTHING
    loop_passes: dict[Loop, tuple[XComs, ...]] = _NOTHING  # what each finished pass pushed

    def __init__(self, runner: Runner, index: int, run: Run) -> None:
        self.runner = runner
        self.index = index
        self.run = run
        self.key = run.due if run.logical_date is None else run.logical_date
        self.xcoms: XComs = {}
        self.values: dict[str, Any] = {}  # of the context, where they are the same for every task

    @property
    def started(self) -> Instant:
        return max(self.runner.now, self.run.due) + SECOND

    @property
    def conf(self) -> dict[str, Any]:
        return self.runner.confs.get(self.key, {})

    def states(self, row: int) -> dict[int, State]:
        """Of a task's instances by map index, as they stand."""
        if self.outcome is None:
            slots = self.runner.paths.board_at(self.step).slots[row]
            return {index: slot.state for index, slot in slots.items()}
        cell = self.outcome.cells[row]
        return dict(enumerate(cell.instances)) or ({} if cell.state is State.ABSENT else {-1: cell.state})

    def lap(self, loop: Loop | None) -> int:
        """The pass that a loop is in, from 1."""
        return len(self.loop_passes.get(loop, ())) + 1 if loop else 0

    def end_lap(self, loop: Loop) -> None:
        pushed = {task_id: self.xcoms.pop(task_id) for task_id in loop.task_ids & self.xcoms.keys()}
        self.loop_passes = self.loop_passes | {loop: (*self.loop_passes.get(loop, ()), pushed)}
        rows = self.runner.graph.rows_of(loop.task_ids)
        self.waits = {instance: wait for instance, wait in self.waits.items() if instance[0] not in rows}

    def earlier(self, index: int) -> LiveRun:
        ledger = self.runner.ledger
        run = LiveRun(self.runner, index, ledger.timeline[index])
        run.outcome = ledger.outcome(index)
        return run


def run_id(run: LiveRun) -> str:
    by_due_time = run.runner.profile.run_id_uses_due_time
    suffix = "" if run.run.logical_date is not None else "_00000000"  # Airflow adds eight random characters
    return f"{run.run.run_type}__{to_iso(run.run.due if by_due_time else run.key)}{suffix}"
