"""Messages for people. They go to stderr, so that stdout holds only data."""

import os
import sys
import time
from os import PathLike

import click

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.1
_ERASE_TO_END = "\x1b[K"


def warn(message: str) -> None:
    """Users' text may be in it, so control characters are spelled out."""
    safe = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in message)
    click.echo(safe, err=True)


def short_path(path: str | PathLike[str]) -> str:
    """Relative to the current folder, if it is inside it."""
    relative = os.path.relpath(path)
    return os.fspath(path) if relative.startswith("..") else relative


class Progress:
    """One line on a terminal that says how a slow job is going. A quick job shows nothing."""

    def __init__(self) -> None:
        self._next_at = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._shown = False

    def show(self, words: str) -> None:
        if (now := time.monotonic()) >= self._next_at:
            self._next_at, self._shown = now + _REFRESH_SECONDS, True
            click.echo(f"\r{words[-60:]}{_ERASE_TO_END}", err=True, nl=False)

    def clear(self) -> None:
        if self._shown:
            click.echo(f"\r{_ERASE_TO_END}", err=True, nl=False)
