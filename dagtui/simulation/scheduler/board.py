"""The task instances of one run, with their states."""

from collections.abc import Iterator

from msgspec import Struct

from dagtui.model.errors import SimulationError
from dagtui.model.limits import MOST_INSTANCES
from dagtui.model.reasons import Cause
from dagtui.model.states import Cell, State
from dagtui.simulation.scheduler.graph import Graph
from dagtui.simulation.scheduler.requests import Instance, Opening, Skip

# The state of a mapped task as a whole is the first of these that any of its instances has.
_SUMMARY_ORDER = (State.UNDECIDED, State.FAILED, State.UPSTREAM_FAILED, State.NONE, State.SUCCESS, State.SKIPPED)


class Slot(Struct, eq=False):
    """One task instance."""

    row: int
    index: int
    lap: int = 0  # in a loop, the pass, from 1
    state: State = State.NONE
    started: bool = False
    round: int | None = None
    cause: Cause | None = None  # None when its own execution ended it
    setting: str = ""
    because: list["Slot"] = []
    assumed: bool = False
    skip: Skip | None = None
    race: "Slot | None" = None

    @property
    def ended(self) -> bool:
        return self.state is not State.NONE

    @property
    def suffix(self) -> str:
        return f"[{self.lap}]" * bool(self.lap) + f"[{self.index}]" * (self.index >= 0)

    @property
    def instance(self) -> Instance:
        return self.row, self.index


class Board:
    def __init__(self, graph: Graph, opening: Opening) -> None:
        self.graph = graph
        self.opening = opening
        self.round = 0
        self.changed: set[int] = set()  # rows to judge again
        self.slots: list[dict[int, Slot]] = [{} for _ in graph.nodes]
        self._earlier_laps: dict[int, list[Slot]] = {}
        for row in range(len(graph.nodes)):
            if row not in opening.absent:
                self.reset(row)

    def __iter__(self) -> Iterator[Slot]:
        return (slot for slots in self.slots for slot in slots.values())

    def label(self, slot: Slot) -> str:
        return self.graph.tasks[slot.row].task_id + slot.suffix

    def reset(self, row: int) -> None:
        """Give a row new instances. A task that is mapped over literals is expanded from the start."""
        if self.slots[row]:
            self._earlier_laps.setdefault(row, []).extend(self.slots[row].values())
        count = 0
        if expansions := self.graph.nodes[row].expansions:
            count = 1
            for expansion in expansions:
                count *= expansion.length(None) or 0
        self.expand(row, count, assumed=any(expansion.is_unknown(None) for expansion in expansions))

    def expand(self, row: int, count: int, *, assumed: bool) -> None:
        if count > MOST_INSTANCES:
            task_id = self.graph.tasks[row].task_id
            raise SimulationError(f"{task_id} has {count:,} instances, and dagtui simulates up to {MOST_INSTANCES:,}.")
        lap = (
            self._earlier_laps[row][-1].lap + 1 if row in self._earlier_laps else int(bool(self.graph.nodes[row].loop))
        )
        self.slots[row] = {index: Slot(row, index, lap, assumed=assumed) for index in range(count) or (-1,)}
        self.changed.add(row)
        self.changed |= self.graph.watchers[row]

    def end(
        self, slot: Slot, state: State, cause: Cause | None = None, because: list[Slot] | None = None, setting: str = ""
    ) -> None:
        slot.state, slot.round, slot.cause, slot.because, slot.setting = (
            state,
            self.round,
            cause,
            because or [],
            setting,
        )
        self.changed |= self.graph.watchers[slot.row]

    def all_slots(self, row: int) -> list[Slot]:
        """With those of a loop's earlier passes."""
        return [*self._earlier_laps.get(row, ()), *self.slots[row].values()]

    def cell(self, row: int) -> Cell:
        slots = self.all_slots(row)
        if not slots:
            return Cell(State.ABSENT)
        states = tuple(slot.state for slot in slots)
        return Cell(
            summary_state(states),
            instances=states if slots[0].suffix else (),
            assumed=any(slot.assumed for slot in slots),
            race=any(slot.race for slot in slots),
            suffixes=tuple(slot.suffix for slot in slots if slot.lap),
        )


def summary_state(states: tuple[State, ...]) -> State:
    return min(states, key=_SUMMARY_ORDER.index)
