"""Puts one question to a timetable, which may be users' code, on the simulated clock."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from dagtui.model.doubts import Doubt, DoubtKind, Source
from dagtui.model.errors import SimulationError
from dagtui.model.instant import Instant, to_instant
from dagtui.model.states import RunType
from dagtui.model.timeline import Run
from dagtui.simulation.schedule.cron import NoTickError
from dagtui.simulation.schedule.moments import moment
from dagtui.simulation.schedule.timetable import DagRunInfo, DataInterval, TimeRestriction, Timetable
from dagtui.simulation.usercode.clock import clock
from dagtui.simulation.usercode.frames import user_sources
from dagtui.simulation.usercode.watch import Interrupted, watch
from dagtui.simulation.usercode.world import world

_Answer = TypeVar("_Answer")

_DECIDING_METHODS = frozenset(
    {"next_dagrun_info", "next_dagrun_info_v2", "_skip_to_latest", "_calc_first_run"}
    | {"_get_next", "_get_prev", "_align_to_next", "_align_to_prev"}
)


class UnknownAnswerError(Exception):
    """A user's timetable rests on something that the simulation cannot know. Its arguments are the doubts."""


def is_built_in(timetable: Timetable) -> bool:
    """Whether no code of a user's decides the runs of this timetable."""
    bases = (*type(timetable).__mro__, *type(timetable.timekeeper()).__mro__)
    users = (base for base in bases if not base.__module__.startswith(("dagtui.", "builtins")))
    return not any(_DECIDING_METHODS & vars(base).keys() for base in users)


def consult(timetable: Timetable, now: Instant, question: Callable[[], _Answer]) -> _Answer:
    """Ask with the clock at `now`. Raises NoTickError, UnknownAnswerError or SimulationError.

    A task or a load may be under way: its clock and its doubts are set aside, and its budget runs on.
    """
    outer_now, outer_call, (outer_doubts, outer_is_unknown) = clock.now, watch.instance, watch.settle()
    clock.now, watch.instance = now, outer_call or ("timetable", now, None)
    try:
        return question()
    except (NoTickError, OverflowError):
        raise NoTickError("the timetable has no such date") from None
    except Interrupted as interruption:
        if outer_call and interruption.doubt.kind is DoubtKind.BUDGET:
            outer_doubts, outer_is_unknown = (interruption.doubt, *outer_doubts), True
            watch.settle()
            raise
        raise UnknownAnswerError(interruption.doubt) from None
    except (Exception, SystemExit) as error:
        place = _place(next(reversed(user_sources(error)), None))
        name = type(timetable).__name__
        raise SimulationError(f"The timetable {name} raised {type(error).__name__}{place}: {error}") from error
    finally:
        doubts, is_unknown = watch.settle()
        clock.now, watch.instance = outer_now, outer_call
        for doubt in outer_doubts:
            watch.note(doubt, spoils=outer_is_unknown)
        if is_unknown:  # also in place of an error, which the unknown value may have caused
            raise UnknownAnswerError(*doubts)


def _place(source: Source | None) -> str:
    return f" at {source.file}:{source.line}" if source else ""


def doubts_in_first_run(timetable: Timetable, restriction: TimeRestriction) -> tuple[Doubt, ...]:
    """What keeps a user's timetable from giving a run. During a load too, it is asked as the scheduler asks it."""
    outer = world.loading, watch.instance
    world.loading, watch.instance = False, None
    try:
        with suppress(NoTickError, SimulationError):
            consult(timetable, clock.now, partial(_ask, timetable, None, restriction))
    except UnknownAnswerError as error:
        return error.args
    finally:
        world.loading, watch.instance = outer
    return ()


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


def _ask(timetable: Timetable, last: Run | None, restriction: TimeRestriction) -> Run | None:
    info = timetable.next_dagrun_info_v2(last_dagrun_info=last and info_of(last), restriction=restriction)
    return None if info is None else run_of(info)


def next_run(timetable: Timetable, last: Run | None, restriction: TimeRestriction, now: Instant) -> Run | None:
    try:
        return consult(timetable, now, partial(_ask, timetable, last, restriction))
    except NoTickError:
        return None
    except UnknownAnswerError as error:
        if (doubt := error.args[0]).kind is not DoubtKind.BUDGET:
            return None
        name = type(timetable).__name__
        raise SimulationError(f"The timetable {name} used up {doubt.name}{_place(doubt.source)}.") from None
    except SimulationError:
        if last is None:
            raise
        return None  # Airflow logs the error, keeps the runs so far and makes no more
