"""What is settled before a run starts: tasks outside their dates, and tasks that the previous run holds back."""

from collections.abc import Iterable
from typing import NamedTuple

from dagtui.model.instant import NO_TIME, Instant
from dagtui.model.states import RunType, State
from dagtui.model.timeline import Run
from dagtui.simulation.execution.ledger import Ledger
from dagtui.simulation.profile import Profile
from dagtui.simulation.scheduler.graph import Graph
from dagtui.simulation.scheduler.requests import Opening

_PLAIN = Opening()
# An undecided task ends as a success or a skip, and either lets the next run go on.
_CLEARED = (State.SUCCESS, State.SKIPPED, State.UNDECIDED)


class Hold(NamedTuple):
    setting: str
    previous: int  # the run's index
    row: int
    state: State


class Openings:
    def __init__(self, graph: Graph, ledger: Ledger, profile: Profile, *, catches_up: bool) -> None:
        self._graph = graph
        self._ledger = ledger
        self._profile = profile
        self._catches_up = catches_up
        nodes = graph.nodes
        self._all_begun = max((node.start for node in nodes if node.start is not None), default=NO_TIME)
        self._none_ended = min((node.end for node in nodes if node.end is not None), default=-NO_TIME)
        self._past_rows = [row for row, task in enumerate(graph.tasks) if task.depends_on_past]
        self._held_after: dict[int, frozenset[int]] = {}  # by the previous run's outcome

    @property
    def depend_on_past(self) -> bool:
        return bool(self._past_rows)

    def of(self, index: int, run: Run, forced: Iterable[int]) -> Opening:
        date = run.logical_date
        has_all = date is None or self._all_begun <= date <= self._none_ended or run.run_type is RunType.BACKFILL
        if has_all and not (self._past_rows or forced):
            return _PLAIN
        absent = frozenset() if has_all else self._absent(run.key)
        return Opening(absent, self._held(index) if self._past_rows else frozenset(), frozenset(forced))

    def _absent(self, date: Instant) -> frozenset[int]:
        return frozenset(
            row
            for row, node in enumerate(self._graph.nodes)
            if (node.start is not None and date < node.start) or (node.end is not None and node.end < date)
        )

    def _previous(self, index: int) -> int | None:
        timeline = self._ledger.timeline
        starts_backfill = timeline[index].run_type is RunType.BACKFILL and not (
            index and timeline[index - 1].run_type is RunType.BACKFILL
        )
        if starts_backfill and self._profile.first_backfill_run_has_no_past:
            return None
        return self._ledger.previous(index, skip_manual=self._catches_up)

    def _held(self, index: int) -> frozenset[int]:
        previous = self._previous(index)
        if previous is None:
            return frozenset()
        outcome_id = self._ledger.outcome_ids[previous]
        is_typical = self._ledger.timeline.key(previous) >= self._all_begun
        if not is_typical or (held := self._held_after.get(outcome_id)) is None:
            held = frozenset(row for row in self._past_rows if self._hold(row, previous))
            if is_typical:
                self._held_after[outcome_id] = held
        return held

    def hold(self, row: int, index: int) -> Hold | None:
        previous = self._previous(index)
        return None if previous is None else self._hold(row, previous)

    def _hold(self, row: int, previous: int) -> Hold | None:
        node, cells = self._graph.nodes[row], self._ledger.outcome(previous).cells
        if self._catches_up and node.start is not None and self._ledger.timeline.key(previous) < node.start:
            return None
        if cells[row].state is State.ABSENT and node.ignores_first_past:
            return None
        if cells[row].state not in _CLEARED:
            return Hold("depends_on_past", previous, row, cells[row].state)
        for child in self._graph.children[row] if node.task.wait_for_downstream else ():
            if cells[child].state not in (*_CLEARED, State.ABSENT):
                return Hold("wait_for_downstream", previous, child, cells[child].state)
        return None
