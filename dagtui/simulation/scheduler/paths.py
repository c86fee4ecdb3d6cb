"""The scheduler, remembered.

It is a pure function of the answers that it gets, and a long history gives few distinct series of answers. So each
series is kept as a path in a tree, and a run that follows a known path costs only its tasks' own code.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable
from typing import Any, Generic, TypeVar

from dagtui.model.states import Outcome, RunState
from dagtui.simulation.blueprint import Blueprint
from dagtui.simulation.scheduler.board import Board
from dagtui.simulation.scheduler.graph import Graph
from dagtui.simulation.scheduler.races import mark_races
from dagtui.simulation.scheduler.requests import Opening, Request
from dagtui.simulation.scheduler.rounds import Rounds

_MOST_STEPS = 100_000

RunT = TypeVar("RunT")


class Step:
    """A point on a path: what is asked there, or at the end, the outcome."""

    __slots__ = ("action", "answer", "next", "opening", "outcome", "outcome_id", "previous")

    outcome: Outcome

    def __init__(self, opening: Opening, previous: Step | None, answer: Hashable) -> None:
        self.opening = opening
        self.previous = previous
        self.answer = answer
        self.action: Callable[[Any], Hashable] | None = None
        self.next: dict[Hashable, Step] = {}
        self.outcome_id: int | None = None  # for whoever numbers the outcomes


class Paths(Generic[RunT]):
    def __init__(
        self,
        blueprint: Blueprint,
        graph: Graph,
        inert_rows: Container[int],
        action_for: Callable[[Request], Callable[[RunT], Hashable]],
    ) -> None:
        self._blueprint = blueprint
        self._graph = graph
        self._inert_rows = inert_rows
        self._action_for = action_for
        self._roots: dict[Opening, Step] = {}
        self._size = 0
        self._live: _Scheduling | None = None

    def first_step(self, opening: Opening) -> Step:
        if self._size > _MOST_STEPS:
            self._roots, self._size = {}, 0
        if (step := self._roots.get(opening)) is None:
            step = self._roots[opening] = self._fill(Step(opening, None, None))
        return step

    def new_step(self, previous: Step, answer: Hashable) -> Step:
        step = previous.next[answer] = self._fill(Step(previous.opening, previous, answer))
        return step

    def board_at(self, step: Step) -> Board:
        """The states as they stand at this step. Good until the next step is taken."""
        return self._scheduling_at(step).board

    def _fill(self, step: Step) -> Step:
        self._size += 1
        scheduling = self._scheduling_at(step)
        if isinstance(scheduling.pending, RunState):
            board = scheduling.board
            mark_races(board, fail_fast=self._blueprint.fail_fast)
            step.outcome = Outcome(scheduling.pending, tuple(map(board.cell, range(len(board.slots)))))
        else:
            step.action = self._action_for(scheduling.pending)
        return step

    def _scheduling_at(self, step: Step) -> _Scheduling:
        """Take the live scheduler on to this step, or a new one if it is on another path."""
        live, missing = self._live, []
        cursor = step
        while not (live and live.step is cursor) and cursor.previous:
            missing.append(cursor)
            cursor = cursor.previous
        if not (live and live.step is cursor):
            board = Board(self._graph, step.opening)
            live = self._live = _Scheduling(Rounds(board, self._blueprint, self._inert_rows), cursor)
        for later in reversed(missing):
            live.advance(later)
        return live


class _Scheduling:
    pending: Request | RunState
    step: Step

    def __init__(self, rounds: Rounds, first: Step) -> None:
        self.board = rounds.board
        self._requests = rounds.play()
        self.advance(first)

    def advance(self, step: Step) -> None:
        self.step = step
        try:
            self.pending = self._requests.send(step.answer)
        except StopIteration as finish:
            self.pending = finish.value
