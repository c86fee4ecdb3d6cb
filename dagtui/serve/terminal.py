"""A pseudo-terminal, from the side of the one who watches it."""

import asyncio
import os
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from dagtui.serve.visit import Size

_LOCAL_MODES = 3  # in the list that `tcgetattr` gives


class Terminal:
    def __init__(self, size: Size) -> None:
        self._master, self.slave = os.openpty()
        os.set_blocking(self._master, False)
        self.resize(size)
        # Keys that come before the explorer is up wait for it, unseen and unchanged.
        modes = termios.tcgetattr(self.slave)
        modes[_LOCAL_MODES] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._master)
        os.close(self.slave)

    def resize(self, size: Size) -> None:
        columns, rows = size
        termios.tcsetwinsize(self._master, (rows, columns))

    def read_now(self) -> bytes:
        try:
            return os.read(self._master, 1 << 16)
        except BlockingIOError:
            return b""

    async def read(self) -> bytes:
        loop = asyncio.get_running_loop()
        await self._until(loop.add_reader, loop.remove_reader)
        return self.read_now()

    async def write(self, keys: bytes) -> None:
        loop = asyncio.get_running_loop()
        while keys:
            await self._until(loop.add_writer, loop.remove_writer)
            with suppress(BlockingIOError):
                keys = keys[os.write(self._master, keys) :]

    async def _until(self, watch: Callable[[int, Callable[[], None]], None], unwatch: Callable[[int], bool]) -> None:
        ready = asyncio.Event()
        watch(self._master, ready.set)
        try:
            await ready.wait()
        finally:
            unwatch(self._master)
