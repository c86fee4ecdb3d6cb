"""One run, round by round. It is a generator of requests, and a pure function of their answers."""

from collections.abc import Container, Generator
from heapq import heapify, heappop, heappush
from typing import Any, TypeAlias, TypeVar

from dagtui.model.reasons import Cause
from dagtui.model.states import RunState, State
from dagtui.simulation.blueprint import Blueprint
from dagtui.simulation.scheduler.board import Board, Slot
from dagtui.simulation.scheduler.judge import BROKEN, Judge
from dagtui.simulation.scheduler.requests import ASSUMED, Execute, Length, Measure, Request, Result, Resume, Skip
from dagtui.simulation.scheduler.trigger_rules import SKIP, START, WAIT

T = TypeVar("T")
Asking: TypeAlias = Generator[Request, Any, T]


class Rounds:
    def __init__(self, board: Board, blueprint: Blueprint, inert_rows: Container[int]) -> None:
        """`inert_rows` have nothing to render or execute: they are assumed to succeed without asking."""
        self.board = board
        self.graph = board.graph
        self.blueprint = blueprint
        self.profile = blueprint.profile
        self.inert_rows = inert_rows
        self.judge = Judge(board, blueprint.profile)
        self.waiting: list[Slot] = []
        self.timed_out = False
        self._newcomers: list[Slot] = []  # made by this round's expansions; instance 0 takes the place of an old one

    def play(self) -> Asking[RunState]:
        board = self.board
        if self.profile.skips_empty_literals_at_once:
            self._skip_empty_literals()
        while (board.changed or self.waiting) and not self.timed_out:
            board.round += 1
            waited, self.waiting = self.waiting, []
            ready = yield from self._judge_changed()
            overlooked = self._overlooked()
            yield from self._start(ready)
            if overlooked:
                return self._end_without(overlooked)
            if waited := [slot for slot in waited if not slot.ended]:
                yield from self._resume(waited, idle=not (board.changed or self.waiting))
        return self._run_state()

    def _skip_empty_literals(self) -> None:
        """Before the first round, which can decide whether a skip or a failure reaches a join first."""
        for row, node in enumerate(self.graph.nodes):
            lengths = [expansion.length(None) for expansion in node.expansions]
            if 0 in lengths and None not in lengths and not (node.task.upstream or node.task.depends_on_past):
                for slot in self.board.slots[row].values():
                    self.board.end(slot, State.SKIPPED, Cause.NOTHING_TO_MAP)

    def _judge_changed(self) -> Asking[list[Slot]]:
        """In Airflow's order: the tasks after an expansion, or after the end of a list's task, see it at once."""
        board, nodes = self.board, self.graph.nodes
        queue = [(nodes[row].turn, row) for row in board.changed]
        queued, board.changed, self._newcomers = board.changed, set(), []
        heapify(queue)
        ready: list[Slot] = []
        while queue:
            turn, row = heappop(queue)
            slots = board.slots[row]
            ready += yield from self._judge_row(row)
            if expanded := board.slots[row] is not slots:
                ready += yield from self._judge_row(row)
            if expanded or nodes[row].is_mapped_over:
                for later in self.graph.watchers[row] - queued:
                    if nodes[later].turn > turn:
                        queued.add(later)
                        heappush(queue, (nodes[later].turn, later))
        return ready

    def _judge_row(self, row: int) -> Asking[list[Slot]]:
        board, node, slots = self.board, self.graph.nodes[row], self.board.slots[row]
        open_slots = [slot for slot in slots.values() if not (slot.started or slot.ended)]
        length: int | None = len(slots)
        if open_slots and -1 in slots and node.group_expansions:
            length = (yield from self._measure(row)).count
        ready = []
        for slot in open_slots:
            verdict, cause, because = self.judge.rule_on(slot, length)
            if verdict is WAIT:
                slot.cause, slot.because = cause, because or []
            elif verdict is SKIP and length and self._expands_though_skipped(slot, cause):
                self._expand(slot, (yield from self._measure(row)))
                for instance in board.slots[row].values():
                    board.end(instance, State.SKIPPED, cause, because)
            elif verdict is not START:
                board.end(slot, State(verdict.value), cause, because)
            elif slot.index < 0 and node.task.mapped:
                self._expand(slot, (yield from self._measure(row)))
            else:
                slot.started = True
                ready.append(slot)
        return ready

    def _expands_though_skipped(self, slot: Slot, cause: Cause | None) -> bool:
        node = self.graph.nodes[slot.row]
        by_that_rule = cause is Cause.TRIGGER_RULE and node.task.trigger_rule == "none_failed_min_one_success"
        is_unexpanded = slot.index < 0 and bool(node.group_expansions)
        return by_that_rule and is_unexpanded and not self.profile.expands_before_min_one_success

    def _measure(self, row: int) -> Asking[Length]:
        sources = (slot for source in self.graph.mapping_sources[row] for slot in self.board.slots[source].values())
        if not all(slot.ended for slot in sources):
            return Length(None)
        length: Length = yield Measure(row)
        return length

    def _expand(self, slot: Slot, length: Length) -> None:
        if length.count:
            self.board.expand(slot.row, length.count, assumed=length.assumed)
            self._newcomers += [each for each in self.board.slots[slot.row].values() if each.index]
        else:
            sources = [each for row in self.graph.mapping_sources[slot.row] for each in self.board.slots[row].values()]
            state = State.UPSTREAM_FAILED if length.count is None else State.SKIPPED
            self.board.end(slot, state, Cause.NOTHING_TO_MAP, sources)

    def _start(self, ready: list[Slot]) -> Asking[None]:
        board, forced = self.board, self.board.opening.forced
        for slot in ready:
            if self.graph.nodes[slot.row].succeeds_unexecuted and slot.row not in forced:
                board.end(slot, State.SUCCESS, Cause.EMPTY)
        for slot in sorted(ready, key=board.label):
            if not (slot.ended or self.timed_out):
                inert = slot.row in self.inert_rows and slot.row not in forced
                self._take(slot, ASSUMED if inert else (yield Execute(slot.row, slot.index)))

    def _resume(self, waited: list[Slot], *, idle: bool) -> Asking[None]:
        slots = {slot.instance: slot for slot in sorted(waited, key=self.board.label)}
        for instance, result in (yield Resume(tuple(slots), idle)):
            if not (slot := slots.pop(instance)).ended:
                self._take(slot, result)
        self.waiting += slots.values()

    def _take(self, slot: Slot, result: Result) -> None:
        slot.assumed |= result.assumed
        self.timed_out |= result.run_timed_out
        if result.state is None:
            self.waiting.append(slot)
            return
        self.board.end(slot, result.state)
        if result.skip:
            self._carry_out(slot, result.skip)
        if result.state is State.FAILED and self.blueprint.fail_fast:
            self._fail_fast(slot)
        if result.repeats_loop and (loop := self.graph.nodes[slot.row].loop):
            for row in self.graph.rows_of(loop.task_ids):
                self.board.reset(row)

    def _carry_out(self, decider: Slot, skip: Skip) -> None:
        decider.skip = skip
        rows = self.graph.rows_of(skip.targets)
        if decider.index >= 0:
            self.board.changed.update(rows)
            for group in self.graph.nodes[decider.row].group_expansions[:1]:
                self.judge.group_deciders.setdefault((group, decider.index), []).append(decider)
            if not (skip.is_branch and self.profile.mapped_branch_skips_at_once):
                return
        kept = () if self.profile.skip_overwrites_ended_tasks else (State.SUCCESS, State.FAILED)
        for slot in (slot for row in rows for slot in self.board.slots[row].values()):
            if slot.state not in (State.SKIPPED, *kept) and (not skip.is_branch or slot.index == decider.index):
                self.board.end(slot, State.SKIPPED, Cause.NOT_CHOSEN if skip.is_branch else Cause.GATED, [decider])

    def _fail_fast(self, failed: Slot) -> None:
        overwritten = (State.UPSTREAM_FAILED,) if self.profile.fail_fast_overwrites_upstream_failed else ()
        for slot in self.board:
            spared = slot.row == failed.row or self.graph.tasks[slot.row].is_teardown
            if not spared and slot.state in (State.NONE, *overwritten):
                self.board.end(slot, State.SKIPPED, Cause.STOPPED, [failed], "fail_fast")

    def _overlooked(self) -> set[Slot]:
        """Airflow ends a run once the instances that it knew before this round have ended. These are the others."""
        newcomers = set(self._newcomers)
        return newcomers if newcomers and all(slot.ended or slot in newcomers for slot in self.board) else set()

    def _end_without(self, overlooked: set[Slot]) -> RunState:
        for slot in overlooked:
            first = self.board.slots[slot.row][0]
            if slot.started or not slot.ended:
                slot.race = first
            if not slot.ended:
                slot.cause, slot.because = Cause.OVERLOOKED, [first]
        return self._state_of_leaves(overlooked)

    def _state_of_leaves(self, overlooked: Container[Slot] = ()) -> RunState:
        slots = (slot for row in self.graph.leaves for slot in self.board.slots[row].values())
        failed = any(slot.state in BROKEN and slot not in overlooked for slot in slots)
        return RunState.FAILED if failed else RunState.SUCCESS

    def _run_state(self) -> RunState:
        board, nodes = self.board, self.graph.nodes
        open_slots = [slot for slot in board if not slot.ended]
        if not open_slots:
            return self._state_of_leaves()
        may_yet_start = any(nodes[s.row].task.depends_on_past or nodes[s.row].limits_concurrency for s in open_slots)
        if not (may_yet_start or self.timed_out):
            return RunState.FAILED  # deadlocked
        if self.blueprint.run_timeout is None:
            return RunState.RUNNING
        for slot in open_slots:
            if slot.started or self.profile.run_timeout_skips_unstarted_tasks:
                board.end(slot, State.SKIPPED, Cause.STOPPED, setting="dagrun_timeout")
            elif slot.cause is None:
                slot.cause, slot.setting = Cause.STOPPED, "dagrun_timeout"
        return RunState.FAILED
