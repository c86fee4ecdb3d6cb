"""Records each try of one run in full, for when its reasons are asked for."""

import reprlib
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct

from dagtui.simulation.execution.signals import AirflowRescheduleException, AirflowSkipException
from dagtui.simulation.execution.task_instance import TaskInstance
from dagtui.simulation.scheduler.requests import Result
from dagtui.simulation.usercode.frames import user_traceback
from dagtui.simulation.usercode.output import Captured, capture
from dagtui.simulation.usercode.watch import watch
from dagtui.simulation.usercode.world import world

T = TypeVar("T")

_MOST_CHARACTERS = 2000

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 4 * _MOST_CHARACTERS  # cut again after masking
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxset = 20


class Tries(Struct):
    last: TaskInstance
    log: Captured
    pushed: dict[str, Any] = {}


class Trace:
    def __init__(self) -> None:
        self.tries: dict[tuple[int, int, int], Tries] = {}  # by row, map index and loop pass

    def follow(self, ti: TaskInstance) -> Result:
        key = ti._job.row, ti.map_index, ti._run.lap(ti._job.node.loop)
        tries = self.tries.setdefault(key, Tries(ti, Captured()))
        if ti.try_number > tries.last.try_number:
            tries.log.write(f"--- try {ti.try_number} ---\n")
        tries.last = ti
        with capture() as output:
            result = ti._job.attempt(ti)
        tries.log.write(output.text)
        tries.pushed = ti._run.xcoms.get(ti.task_id, {}).get(ti.map_index, {})
        if ti._error and not isinstance(ti._error, AirflowSkipException | AirflowRescheduleException):
            tries.log.write(user_traceback(ti._error)[0])
        return result


def aside(call: Callable[[], T], fallback: T) -> T:
    """Call users' code for display only: within a task's budget, and with no effect on any cell."""
    watch.instance = (call,)
    try:
        return call()
    except BaseException:
        return fallback
    finally:
        watch.instance = None
        watch.settle()


def shown(value: object, *, quoted: bool = True) -> str:
    """A users' value as short text with no secrets."""
    text = aside(lambda: _short.repr(value) if quoted else str(value), f"<{type(value).__name__}>")
    text = world.mask(text).encode(errors="replace").decode()
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…"
