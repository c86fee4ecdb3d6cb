"""What a what-if or a saved file changed."""

from collections import Counter
from collections.abc import Iterator
from copy import copy, deepcopy

from dagtui.model.history import History
from dagtui.model.scenario import Scenario
from dagtui.model.states import Cell, State


def count_states(history: History, tally: Counter[int], task_id: str) -> Counter[State]:
    """How a task ended in the runs of a tally."""
    counts: Counter[State] = Counter()
    if (row := history.task_rows.get(task_id)) is not None:
        for outcome_id, runs in tally.items():
            counts[history.outcomes[outcome_id].cells[row].state] += runs
    return counts


def count_ran(counts: Counter[State]) -> int:
    return counts[State.SUCCESS] + counts[State.FAILED]


class Baseline:
    """A history as it was. It is a copy, because a small what-if patches the history in place."""

    def __init__(self, history: History, scenario: Scenario | None) -> None:
        self.scenario = scenario  # None: the files have changed since
        self._before = History(history.pipeline, history.now)
        self._before.timeline = deepcopy(history.timeline)
        self._before.outcomes, self._before.outcome_ids = copy(history.outcomes), copy(history.outcome_ids)
        self._past = history.tally(0, history.timeline.past)

    def changed_tasks(self, history: History, index: int) -> frozenset[str]:
        """The tasks that end differently in this run. In a new run, that is all of them."""
        outcome, before = history.outcome(index), self._before
        if outcome is None:
            return frozenset()
        key = history.timeline[index].key
        same_place = index < len(before) and before.timeline[index].key == key
        old_index = index if same_place else before.timeline.find(key)
        if old_index is None:
            return frozenset(history.task_rows if index < history.timeline.past else ())
        old = before.outcome(old_index)
        if old is None or (old is outcome and before.pipeline is history.pipeline):
            return frozenset()
        old_cells: dict[str, Cell] = dict(zip(before.task_rows, old.cells, strict=True))
        cells = zip(history.task_rows, outcome.cells, strict=True)
        return frozenset(task_id for task_id, cell in cells if old_cells.get(task_id) != cell)

    def summary(self, history: History) -> Iterator[str]:
        """Phrases such as "deploy ran 1 → 5": of the runs so far or, if those are as they were, of the coming runs."""
        before, past, old_past = self._before, history.timeline.past, self._before.timeline.past
        if past != old_past:
            yield f"runs {old_past:,} → {past:,}"
        yield from (f"{task_id} is new" for task_id in history.task_rows if task_id not in before.task_rows)
        yield from (f"{task_id} is gone" for task_id in before.task_rows if task_id not in history.task_rows)
        so_far = False
        for phrase in self._compare(history, self._past, history.tally(0, past)):
            so_far = True
            yield phrase
        if not so_far:
            coming = min(len(history) - past, len(before) - old_past)
            tallies = before.tally(old_past, old_past + coming), history.tally(past, past + coming)
            yield from (f"{phrase} in the coming runs" for phrase in self._compare(history, *tallies))

    def _compare(self, history: History, old_tally: Counter[int], tally: Counter[int]) -> Iterator[str]:
        for task_id in filter(self._before.task_rows.__contains__, history.task_rows):
            old, new = count_states(self._before, old_tally, task_id), count_states(history, tally, task_id)
            if count_ran(old) != count_ran(new):
                yield f"{task_id} ran {count_ran(old):,} → {count_ran(new):,}"
            elif gained := (new - old).most_common(1):
                state = gained[0][0]
                yield f"{task_id} {state} {old[state]:,} → {new[state]:,}"
