"""Cells that would end differently if tasks that run side by side finished in another order."""

from dagtui.model.reasons import Cause
from dagtui.model.states import State
from dagtui.simulation.scheduler.board import Board, Slot
from dagtui.simulation.scheduler.judge import BROKEN

_ENOUGH_TO_START = {
    "one_success": (State.SUCCESS,),
    "one_failed": BROKEN,
    "one_done": (State.SUCCESS, State.FAILED),
}


def mark_races(board: Board, *, fail_fast: bool) -> None:
    for slot in board:
        if slot.skip:
            _mark_skipped_too_late(board, slot, board.graph.rows_of(slot.skip.targets))
        if fail_fast and slot.state is State.FAILED:
            _mark_stopped_too_late(board, slot)
    any_race = False
    for slot in board:
        slot.race = slot.race or _skip_or_failure_first(board, slot) or (_inherited(board, slot) if any_race else None)
        any_race = any_race or slot.race is not None


def _parents(board: Board, slot: Slot) -> list[Slot]:
    nodes = board.graph.nodes
    groups = nodes[slot.row].group_expansions
    parents: list[Slot] = []
    for row in board.graph.parents[slot.row]:
        slots = board.slots[row]
        same_item = groups and groups == nodes[row].group_expansions and slot.index in slots
        parents += [slots[slot.index]] if same_item else slots.values()
    return parents


def _origin(slot: Slot) -> Slot:
    """The executed task whose result led to this state."""
    while slot.ended and slot.because:
        slot = slot.because[0]
    return slot


def _mark_skipped_too_late(board: Board, decider: Slot, rows: tuple[int, ...]) -> None:
    """A task that may start without waiting for the decider can be done before its skip arrives."""
    graph = board.graph
    for row in rows:
        rule = graph.tasks[row].trigger_rule
        if rule != "always" and rule not in _ENOUGH_TO_START:
            continue
        for slot in board.slots[row].values():
            starters = [_origin(each) for each in _parents(board, slot) if each.state in _ENOUGH_TO_START.get(rule, ())]
            if rule == "always" or any(
                s.row != decider.row and not graph.is_below(s.row, decider.row) for s in starters
            ):
                slot.race = decider


def _mark_stopped_too_late(board: Board, failed: Slot) -> None:
    for slot in board:
        stoppable = slot.cause in (None, Cause.EMPTY, Cause.STOPPED) and not board.graph.tasks[slot.row].is_teardown
        if stoppable and not board.graph.are_ordered(slot.row, failed.row):
            slot.race = failed


def _skip_or_failure_first(board: Board, slot: Slot) -> Slot | None:
    """Under all_success, the first parent to be skipped or to fail decides."""
    if slot.cause is not Cause.TRIGGER_RULE or board.graph.tasks[slot.row].trigger_rule != "all_success":
        return None
    rival_states = BROKEN if slot.state is State.SKIPPED else (State.SKIPPED,)
    winner = _origin(slot)
    for parent in _parents(board, slot):
        if parent.state in rival_states and (rival := _origin(parent)) is not winner:
            side_by_side = rival.row == winner.row or not board.graph.are_ordered(rival.row, winner.row)
            if side_by_side:
                return parent
    return None


def _inherited(board: Board, slot: Slot) -> Slot | None:
    if slot.cause is Cause.TRIGGER_RULE:
        return slot.because[0].race if slot.because and all(parent.race for parent in slot.because) else None
    if slot.started and board.graph.tasks[slot.row].trigger_rule == "all_success":
        return next((parent.race for parent in _parents(board, slot) if parent.race), None)
    return None
