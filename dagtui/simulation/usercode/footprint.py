"""What one task's code can reach."""

from collections.abc import Callable

from dagtui.model.doubts import Doubt, Source


class Footprint:
    """Made once for each task, after the load, from its callable and arguments (and its operator, if users wrote it).

    `made_at` is where the task is made: arguments that are worked out there from an unknown count too.
    """

    def __init__(self, *roots: object, made_at: Source | None = None) -> None:
        self.doubts: tuple[Doubt, ...] = ()  # they hold for every call
        self.answer_is_unknown = False  # False when the doubts only mark it as assumed: an unset environment variable
        self.restore: Callable[[], None] | None = None  # call it after each call
