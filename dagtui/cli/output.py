"""Messages for people. They go to stderr, so that stdout holds only data."""

import os
from os import PathLike

import click


def warn(message: str) -> None:
    """Users' text may be in it, so control characters are spelled out."""
    safe = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in message)
    click.echo(safe, err=True)


def short_path(path: str | PathLike[str]) -> str:
    """Relative to the current folder, if it is inside it."""
    relative = os.path.relpath(path)
    return os.fspath(path) if relative.startswith("..") else relative
