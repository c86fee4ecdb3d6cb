"""The recorder's clock. It moves only when told to, so a busy machine records what an idle one does."""

from __future__ import annotations

import asyncio
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import time_machine
from airflow.sensors.base import BaseSensorOperator

MOMENT = 0.001  # seconds; real steps take some time, so that "later than" holds at an exact deadline


@contextmanager
def moved_clock(start: float) -> Iterator[time_machine.Coordinates]:
    """Within it, a sleep moves the clock instead of waiting."""
    really_sleep = time.sleep

    def sleep(seconds: float) -> None:
        if threading.current_thread() is not threading.main_thread():
            really_sleep(seconds)
            return
        until_alarm, _ = signal.getitimer(signal.ITIMER_REAL)  # an execution_timeout, if one is running
        if 0 < until_alarm <= seconds:
            clock.shift(until_alarm)
            signal.raise_signal(signal.SIGALRM)
        elif until_alarm:
            signal.setitimer(signal.ITIMER_REAL, until_alarm - seconds)
        clock.shift(seconds + MOMENT)

    async def sleep_in_trigger(seconds: float) -> None:
        sleep(seconds)

    sensor_time = SimpleNamespace(sleep=sleep, monotonic=time.time)
    trigger_asyncio = SimpleNamespace(sleep=sleep_in_trigger)
    with (
        time_machine.travel(start, tick=False) as clock,
        patch("time.sleep", sleep),
        patch.object(sys.modules[BaseSensorOperator.__module__], "time", sensor_time),
        patch("airflow.providers.standard.triggers.temporal.asyncio", trigger_asyncio),
    ):
        yield clock


def first_event(trigger):
    """Run a deferred task's trigger until it fires."""

    async def wait():
        return await anext(trigger.run())

    return asyncio.run(wait())
