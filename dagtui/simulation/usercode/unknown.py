"""Values that the simulation cannot know."""

from typing import Any

from dagtui.model.doubts import Doubt, DoubtKind


class Unknown:
    pass


def unknown(kind: DoubtKind, name: str) -> Any:
    """A new unknown value. Made during a task, it is noted in `watch`."""
    raise NotImplementedError


def is_unknown(value: object) -> bool:
    return type(value) is Unknown


def first_doubt(value: object) -> Doubt | None:
    """The doubt of an unknown value, of text made from one, or of the first such thing in a container."""
    raise NotImplementedError


def shaped_by(value: object) -> bool:
    """Whether a value holds an unknown. If so, it goes into `Pipeline.partial`.

    For a stand-in that takes a schedule, a date, an id, a trigger rule or an edge: on True, use a default.
    """
    raise NotImplementedError
