"""Unknown values in the hands of the engine and the stand-in, as opposed to users' code."""

from typing import Any, TypeVar

from dagtui.model.doubts import Doubt, DoubtKind
from dagtui.simulation.usercode.unknown import Unknown, first_doubt
from dagtui.simulation.usercode.watch import Interrupted, watch

T = TypeVar("T")


def inert(kind: DoubtKind, name: str) -> Any:
    """An unknown value that casts no doubt until it is used."""
    return Unknown(Doubt(kind, name))


def kept(value: T) -> T:
    """If it holds an unknown, the task's answer is unknown, though it goes on."""
    if doubt := first_doubt(value):
        watch.note(doubt, spoils=True)
    return value


def needed(value: T) -> T:
    """If it holds an unknown, the task ends here with an unknown answer."""
    if doubt := first_doubt(value):
        watch.note(doubt, spoils=True)
        raise Interrupted(doubt)
    return value
