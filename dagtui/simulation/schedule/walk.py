"""Asks a timetable for one run after another, as the scheduler does, and strides where arithmetic is exact."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

from dagtui.model.errors import SimulationError
from dagtui.model.instant import MINUTE, SECOND, Instant, to_instant
from dagtui.model.states import RunType
from dagtui.model.timeline import Run
from dagtui.simulation.schedule.cron import NoTickError
from dagtui.simulation.schedule.moments import moment
from dagtui.simulation.schedule.occasional import ContinuousTimetable
from dagtui.simulation.schedule.timetable import DagRunInfo, DataInterval, TimeRestriction, Timetable
from dagtui.simulation.schedule.zones import FIRST_INSTANT, LAST_INSTANT
from dagtui.simulation.usercode.clock import clock
from dagtui.simulation.usercode.frames import user_sources
from dagtui.simulation.usercode.watch import Interrupted, watch

_Answer = TypeVar("_Answer")

_DECIDING_METHODS = frozenset(
    {"next_dagrun_info", "next_dagrun_info_v2", "_skip_to_latest", "_calc_first_run"}
    | {"_get_next", "_get_prev", "_align_to_next", "_align_to_prev"}
)
_MOST_REPEATS = 5000  # a run each minute, with an interval of a month, repeats the last three days of February
_CONTINUOUS_RUN_TIME = MINUTE  # a convention: nothing says how long such a run takes


class UnknownAnswerError(Exception):
    """A user's timetable rests on something that the simulation cannot know."""


def is_built_in(timetable: Timetable) -> bool:
    """Whether no code of a user's decides the runs of this timetable."""
    bases = (*type(timetable).__mro__, *type(timetable.timekeeper()).__mro__)
    users = (base for base in bases if not base.__module__.startswith(("dagtui.", "builtins")))
    return not any(_DECIDING_METHODS & vars(base).keys() for base in users)


def consult(timetable: Timetable, now: Instant, question: Callable[[], _Answer]) -> _Answer:
    """Ask with the clock at `now`. Raises NoTickError, UnknownAnswerError or SimulationError."""
    outer_now, outer_call = clock.now, watch.instance
    clock.now, watch.instance = now, outer_call or ("timetable", now, None)
    try:
        return question()
    except (NoTickError, OverflowError):
        raise NoTickError("the timetable has no such date") from None
    except Interrupted as interruption:
        raise UnknownAnswerError from interruption
    except (Exception, SystemExit) as error:
        place = "".join(f" at {source.file}:{source.line}" for source in user_sources(error)[-1:])
        name = type(timetable).__name__
        raise SimulationError(f"The timetable {name} raised {type(error).__name__}{place}: {error}") from error
    finally:
        clock.now, watch.instance = outer_now, outer_call
        if outer_call is None and watch.doubts and watch.settle()[1]:
            raise UnknownAnswerError


def instant_of(date: Any) -> Instant:
    if not isinstance(date, datetime) or date.tzinfo is None:
        raise ValueError(f"it gave {date!r}, which is not a datetime with a time zone")
    return to_instant(date)


def run_of(info: DagRunInfo, run_type: RunType = RunType.SCHEDULED) -> Run:
    if info.data_interval is None:
        return Run(run_type, None, None, None, instant_of(info.run_after))
    start, end = map(instant_of, info.data_interval)
    return Run(run_type, start, start, end, instant_of(info.run_after))


def info_of(run: Run) -> DagRunInfo:
    """The run as the scheduler reads it back from its database: in UTC."""
    if run.start is None or run.end is None:
        return DagRunInfo(moment(run.due), None)
    return DagRunInfo(moment(run.due), DataInterval(moment(run.start), moment(run.end)))


def next_run(timetable: Timetable, last: Run | None, restriction: TimeRestriction, now: Instant) -> Run | None:
    def ask() -> Run | None:
        info = timetable.next_dagrun_info_v2(last_dagrun_info=last and info_of(last), restriction=restriction)
        return None if info is None else run_of(info)

    try:
        return consult(timetable, now, ask)
    except (NoTickError, UnknownAnswerError):
        return None
    except SimulationError:
        if last is None:
            raise
        return None  # Airflow logs the error, keeps the runs so far and makes no more


class _TakenDates:
    """The dates that have a run. A timetable steps back only a little, so every date long past counts as taken."""

    def __init__(self) -> None:
        self._long_past = FIRST_INSTANT
        self._stretch: Sequence[Run] = ()
        self._singles: set[Instant] = set()

    def __contains__(self, date: Instant) -> bool:
        if date in self._singles or date < self._long_past:
            return True
        stretch = self._stretch
        if not stretch or date > stretch[-1].key:
            return False
        return stretch[bisect_left(stretch, date, key=lambda run: run.key)].key == date

    def add(self, date: Instant) -> None:
        self._singles.add(date)
        if len(self._singles) > 2 * _MOST_REPEATS:
            recent = sorted(self._singles)[-_MOST_REPEATS:]
            self._long_past, self._singles = max(self._long_past, recent[0]), set(recent)

    def add_stretch(self, stretch: Sequence[Run]) -> None:
        self._long_past, self._stretch = stretch[0].key, stretch


def walk(timetable: Timetable, restriction: TimeRestriction, now: Instant) -> Iterator[Sequence[Run]]:
    """The scheduled runs of a DAG that is unpaused at `now`, in pieces that are never empty. It may have no end."""
    keeper, strides = timetable.timekeeper(), is_built_in(timetable)
    pause = _CONTINUOUS_RUN_TIME if isinstance(keeper, ContinuousTimetable) else SECOND
    latest = to_instant(restriction.latest) if restriction.latest else None
    run, taken, repeats = next_run(timetable, None, restriction, now), _TakenDates(), 0
    while run and run.due < LAST_INSTANT and repeats < _MOST_REPEATS:
        if run.key in taken:
            repeats += 1  # the scheduler makes no second run for a date, and asks again
        else:
            yield (run,)
            taken.add(run.key)
            repeats = 0
            # Without catch-up, the runs keep to the beat only once the clock does.
            if strides and (restriction.catchup or run.due >= now):
                stretch = keeper.steady_stretch(run.due, latest)
                if stretch and stretch.run_at(stretch.numbers.start - 1) == run:
                    yield stretch
                    taken.add_stretch(stretch)
                    run = stretch[-1]
        following = next_run(timetable, run, restriction, max(now, run.due) + pause)
        run = None if following == run else following
