"""Whether one task instance may start, must wait, or ends without starting."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from dagtui.model.reasons import Cause
from dagtui.model.states import State
from dagtui.simulation.profile import Profile
from dagtui.simulation.scheduler import trigger_rules
from dagtui.simulation.scheduler.board import Board, Slot
from dagtui.simulation.scheduler.trigger_rules import EARLY_RULES, GIVE_UP, SKIP, START, WAIT, Parents, Verdict

BROKEN = (State.FAILED, State.UPSTREAM_FAILED)
# The parents' states that explain a verdict, where not all of them do.
_CULPRITS: dict[tuple[str, Verdict], Collection[State]] = {
    ("all_success", SKIP): [State.SKIPPED],
    ("all_failed", SKIP): [State.SUCCESS, State.SKIPPED],
    ("all_skipped", SKIP): [State.SUCCESS, *BROKEN],
    ("none_skipped", SKIP): [State.SKIPPED],
    ("all_done_min_one_success", SKIP): [State.SKIPPED],
}


class Ruling(NamedTuple):
    verdict: Verdict
    cause: Cause | None = None
    because: list[Slot] | None = None


_STARTS = Ruling(START)


class Judge:
    """It sees a state only from the round after the one that set it."""

    def __init__(self, board: Board, profile: Profile) -> None:
        self.board = board
        self.graph = board.graph
        self.profile = profile
        self._last_key: object = None
        self._last_ruling = _STARTS
        self.group_deciders: dict[tuple[object, int], list[Slot]] = {}  # by mapped group and index

    def rule_on(self, slot: Slot, length: int | None) -> Ruling:
        """`length` is the number of instances that a task in a mapped group has or will have, if known."""
        node = self.graph.nodes[slot.row]
        # Outside a mapped group, a task's instances all have the same parents.
        key = (self.board.round, slot.row, slot.index if node.group_expansions else min(slot.index, 0))
        if key != self._last_key:
            self._last_key, self._last_ruling = key, self._by_parents(slot, length)
        ruling = self._last_ruling
        if skipped := self._by_deciders(slot):
            ruling = skipped
        elif ruling.verdict in (START, WAIT):
            ruling = self._by_mapping_sources(slot) or ruling
        held_back = (START, SKIP) if node.awaits_past_before_skipping else (START,)
        if slot.row in self.board.opening.held_by_past and ruling.verdict in held_back:
            return Ruling(WAIT, Cause.AWAITS_PAST)
        return ruling

    def seen(self, slot: Slot) -> State:
        return State.NONE if slot.round == self.board.round else slot.state

    def _by_parents(self, slot: Slot, length: int | None) -> Ruling:
        graph, task = self.graph, self.graph.tasks[slot.row]
        if not graph.parents[slot.row] or task.trigger_rule == "always":
            return _STARTS
        by_setups = self._apply("all_success", slot, graph.distant_setups[slot.row], length, Cause.SETUP_UNMET)
        if by_setups.verdict in (SKIP, GIVE_UP):
            return by_setups
        ruling = self._apply(task.trigger_rule, slot, graph.parents[slot.row], length, Cause.TRIGGER_RULE)
        if ruling.verdict is START and task.is_teardown and self.profile.teardown_awaits_its_scope:
            return self._apply("all_done", slot, graph.teardown_scopes[slot.row], length, Cause.TRIGGER_RULE)
        return by_setups if ruling.verdict is START else ruling

    def _apply(self, rule: str, slot: Slot, rows: tuple[int, ...], length: int | None, cause: Cause) -> Ruling:
        if not rows:
            return _STARTS
        tasks = self.graph.tasks
        by_row = [self._relevant(slot, row, length) for row in rows]
        slots = [parent for parents in by_row for parent in parents]
        # Airflow counts tasks, absent ones too, unless one of them is mapped: then it counts instances.
        counts_tasks = not any(tasks[row].mapped for row in rows)
        parents = self._count(slots, len(rows) if counts_tasks else len(slots))
        if rule == trigger_rules.TEARDOWN_RULE:
            slots_of_setups = [parent for parent in slots if tasks[parent.row].is_setup]
            total = sum(tasks[row].is_setup for row in rows) if counts_tasks else len(slots_of_setups)
            verdict = trigger_rules.teardown(parents, self._count(slots_of_setups, total))
            slots = slots if verdict is WAIT else slots_of_setups
        elif rule.endswith("min_one_success") and not counts_tasks and not all(by_row) and self._expands_first(slot):
            return _STARTS
        else:
            verdict = self.profile.trigger_rules.get(rule, trigger_rules.never)(parents)
        if verdict is START:
            return _STARTS
        if verdict is WAIT:
            return Ruling(WAIT, Cause.AWAITS_PARENTS, [parent for parent in slots if not parent.ended])
        culprits = BROKEN if verdict is GIVE_UP else _CULPRITS.get((rule, verdict), tuple(State))
        return Ruling(verdict, cause, [parent for parent in slots if self.seen(parent) in culprits])

    def _expands_first(self, slot: Slot) -> bool:
        in_mapped_group = bool(self.graph.nodes[slot.row].group_expansions)
        return self.profile.expands_before_min_one_success and slot.index < 0 and in_mapped_group

    def _count(self, slots: list[Slot], total: int) -> Parents:
        states = [self.seen(slot) for slot in slots]
        counted = (State.SUCCESS, State.SKIPPED, State.FAILED, State.UPSTREAM_FAILED)
        return Parents(total, *map(states.count, counted))

    def _relevant(self, slot: Slot, row: int, length: int | None) -> Collection[Slot]:
        """Inside a mapped group, an instance follows only the parent instance with its own index."""
        slots = self.board.slots[row]
        groups, parent_groups = (self.graph.nodes[each].group_expansions for each in (slot.row, row))
        if not length or not any(group in groups for group in parent_groups) or self._sees_whole_group(slot, row):
            return slots.values()
        index = slot.index if groups == parent_groups or slot.index < 0 else slot.index * len(slots) // length
        return [slots[each] for each in {-1, index} if each in slots]

    def _sees_whole_group(self, slot: Slot, parent_row: int) -> bool:
        node = self.graph.nodes[slot.row]
        if node.task.trigger_rule not in EARLY_RULES or parent_row in self.graph.mapping_sources[slot.row]:
            return False
        return node.directly_in_mapped_group if self.profile.expanded_early_rules_see_whole_group else slot.index < 0

    def _by_deciders(self, slot: Slot) -> Ruling | None:
        """A decider's order that could not be carried out at once, because it or this task is mapped."""
        task_id = self.graph.tasks[slot.row].task_id
        for decider in self._deciders_of(slot):
            if self.profile.later_skips_need_declaring and not self.graph.nodes[decider.row].declares_skipping:
                continue
            if decider.skip and task_id in decider.skip.targets and self.seen(decider) is not State.NONE:
                return Ruling(SKIP, Cause.NOT_CHOSEN if decider.skip.is_branch else Cause.GATED, [decider])
        return None

    def _deciders_of(self, slot: Slot) -> Iterable[Slot]:
        reaches_all = self.profile.skips_reach_every_instance
        for row in self.graph.parents[slot.row]:
            index = -1 if reaches_all and not self.graph.tasks[row].mapped else slot.index
            if parent := self.board.slots[row].get(index):
                yield parent
        if reaches_all and (groups := self.graph.nodes[slot.row].group_expansions):
            yield from self.group_deciders.get((groups[0], slot.index), ())

    def _by_mapping_sources(self, slot: Slot) -> Ruling | None:
        """Airflow reads these states afresh, so one set earlier in this round counts."""
        sources = [source for row in self.graph.mapping_sources[slot.row] if (source := self.board.slots[row].get(-1))]
        for verdict, states in ((GIVE_UP, BROKEN), (SKIP, (State.SKIPPED,))):
            if culprits := [source for source in sources if source.state in states]:
                return Ruling(verdict, Cause.NOTHING_TO_MAP, culprits)
        return None
