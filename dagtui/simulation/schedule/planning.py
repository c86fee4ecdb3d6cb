"""Lays a timetable's runs out as a timeline, within a scenario's window and the limit on runs."""

from array import array
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from dagtui.model.errors import TooManyRunsError
from dagtui.model.instant import NO_TIME, Instant
from dagtui.model.limits import MOST_RUNS
from dagtui.model.states import RunType
from dagtui.model.timeline import RUN_TYPES, Run, Timeline
from dagtui.simulation.schedule.beats import Stretch

Pieces = Iterable[Sequence[Run]]

_PACE_SAMPLE = 20_000
_SLICE = 16_384  # runs; a whole stretch at once would double the memory


class TimelineBuilder:
    """Each method adds runs at the end. `remedy` says how to ask for fewer."""

    def __init__(self, dag_id: str) -> None:
        self.timeline = Timeline()
        self._dag_id = dag_id

    def add(self, pieces: Pieces, remedy: str, run_type: RunType = RunType.SCHEDULED) -> None:
        timeline, type_code = self.timeline, bytes([RUN_TYPES.index(run_type)])
        for piece in pieces:
            if len(timeline) + len(piece) > MOST_RUNS:
                raise self.refusal(remedy)
            timeline.types += type_code * len(piece)
            if isinstance(piece, Stretch):
                for start in range(0, len(piece), _SLICE):
                    for column, instants in zip(timeline.columns, piece[start : start + _SLICE].columns(), strict=True):
                        column += instants
                continue
            for run in piece:
                for column, instant in zip(timeline.columns, run[1:], strict=True):
                    column.append(NO_TIME if instant is None else instant)

    def refusal(self, remedy: str) -> TooManyRunsError:
        return TooManyRunsError(f"{self._dag_id} has more than {MOST_RUNS:,} runs. {remedy}")

    def within_reach(self, pieces: Pieces, end: Instant) -> Iterator[Sequence[Run]]:
        """Refuses early when runs come one at a time, at a pace that would far pass the limit before `end`."""
        singles, first = 0, 0
        for piece in pieces:
            singles = singles + 1 if len(piece) == 1 else 0
            if singles == 1:
                first = piece[0].due
            elif singles == _PACE_SAMPLE and (piece[0].due - first) * 2 * MOST_RUNS < (end - first) * singles:
                raise self.refusal(
                    "Its timetable gives them only one at a time, so --from and --last cannot skip them: "
                    "move its start_date nearer, or --now and --until."
                )
            yield piece


def from_date(pieces: Pieces, since: Instant) -> Iterator[Sequence[Run]]:
    for piece in pieces:
        if piece[-1].key >= since:
            yield piece[bisect_left(piece, since, key=lambda run: run.key) :]


class Cursor:
    """Hands out runs up to one time after another."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces = iter(pieces)
        self._held: list[Sequence[Run]] = []

    def due_by(self, end: Instant, at_least: int = 0, at_most: int | None = None) -> Iterator[Sequence[Run]]:
        held, self._held, taken = self._held, [], 0
        for piece in chain(held, self._pieces):
            count = len(piece) if piece[-1].due <= end else bisect_right(piece, end, key=lambda run: run.due)
            if at_most is not None:
                count = min(count, at_most - taken)
            count = min(max(count, at_least - taken), len(piece))
            taken += count
            if count:
                yield piece[:count]
            if count < len(piece):
                self._held = [piece[count:]]
                return


def last_of(pieces: Pieces, count: int) -> Pieces:
    kept: deque[Sequence[Run]] = deque()
    total = 0
    for piece in pieces:
        kept.append(piece)
        total += len(piece)
        while kept and total - len(kept[0]) >= count:
            total -= len(kept.popleft())
    if total > count:
        kept[0] = kept[0][total - count :]
    return kept


def place(timeline: Timeline, extras: Timeline) -> None:
    """Put each backfill or manual run in the place of the run with its date, or else at the end of `added`."""
    # Latest wins, in the place of the first: a dict of indexes keeps that order.
    loose: dict[int, int] = {}
    for index, date in enumerate(extras.logical_dates):
        spot = len(timeline) if date == NO_TIME else timeline.first_from(date)
        if spot < len(timeline) and timeline.logical_dates[spot] == date:
            timeline.types[spot] = extras.types[index]
            for column, source in zip(timeline.columns, extras.columns, strict=True):
                column[spot] = source[index]
        else:
            loose[NO_TIME + index if date == NO_TIME else date] = index
    gap, indexes = slice(timeline.past, timeline.past), loose.values()
    timeline.types[gap] = bytes(map(extras.types.__getitem__, indexes))
    for column, source in zip(timeline.columns, extras.columns, strict=True):
        column[gap] = array("q", map(source.__getitem__, indexes))
    timeline.added = range(gap.start, gap.start + len(loose))
