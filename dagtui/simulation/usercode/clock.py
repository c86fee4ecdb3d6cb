"""The simulated clock that users' code reads."""

import time

from dagtui.model.instant import SECOND, Instant

real_seconds = time.perf_counter
"""For our own timing: once a file is loaded, `time.time`, `time.monotonic` and `time.sleep` are simulated."""


class DeadlinePassed(BaseException):
    """Users' code slept past `clock.deadline`."""


class Clock:
    __slots__ = ("deadline", "now")

    def __init__(self) -> None:
        self.now: Instant = 0
        self.deadline: Instant | None = None

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        self.now += round(seconds * SECOND)
        if self.deadline is not None and self.now > self.deadline:
            self.now = self.deadline
            raise DeadlinePassed


clock = Clock()
