"""Lets a file go on loading after the seal has stopped one of the usual side effects."""

import builtins
import io
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, TypeAlias

from dagtui.model.doubts import DoubtKind
from dagtui.simulation.usercode.unknown import unknown
from dagtui.worker.seal.hook import Stopped, catcher, replace

_Instead: TypeAlias = Callable[..., Any]  # takes what was attempted, and then the call's own arguments


class _Import:
    under_way = False


def _nothing(attempt: str, /, *_: object, **__: object) -> None:
    return None


def _unknown(attempt: str, /, *_: object, **__: object) -> Any:
    return unknown(DoubtKind.SEAL, attempt)


def _sink(attempt: str, /, file: object, mode: str = "r", *arguments: Any, **options: Any) -> Any:
    """A file that takes what is written and drops it. One that is read as well has unknown contents."""
    if "r" in mode or "+" in mode:
        return _unknown(attempt)
    return open(os.devnull, mode.replace("x", "w"), *arguments, **options)


_CALLS: list[tuple[object, str, _Instead]] = [
    (builtins, "open", _sink),
    (io, "open", _sink),
    (os, "mkdir remove unlink rmdir rename replace link symlink chmod chown utime truncate kill", _nothing),
    (os, "open", lambda attempt, *_, **__: os.open(os.devnull, os.O_WRONLY)),
    (shutil, "copy copy2 copyfile copytree move rmtree", _nothing),
    (os, "system popen", _unknown),
    (subprocess, "run call check_call check_output getoutput getstatusoutput", _unknown),
    (socket, "create_connection gethostbyname getfqdn", _unknown),
]
_CALLS_IN_HEAVY_MODULES = {"urllib.request": "urlopen urlretrieve", "sqlite3": "connect"}


class _SoftenOnImport:
    """A finder for the modules that are too slow to import for every file."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _CALLS_IN_HEAVY_MODULES or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
            return None
        execute = spec.loader.exec_module

        def execute_and_soften(module: ModuleType) -> None:
            execute(module)
            _soften(module, _CALLS_IN_HEAVY_MODULES[name], _unknown)

        spec.loader.exec_module = execute_and_soften  # type: ignore[method-assign]
        return spec


def prepare() -> None:
    for owner, names, instead in _CALLS:
        _soften(owner, names, instead)
    sys.meta_path.insert(0, _SoftenOnImport())


@contextmanager
def going_on() -> Iterator[None]:
    """In a task, the same calls interrupt it, and its result is assumed."""
    _Import.under_way = True
    try:
        yield
    finally:
        _Import.under_way = False


def _soften(owner: object, names: str, instead: _Instead) -> None:
    for name in names.split():
        replace(owner, name, _softened(getattr(owner, name), instead))


def _softened(real: Callable[..., Any], instead: _Instead) -> Callable[..., Any]:
    @wraps(real)
    def call(*arguments: Any, **options: Any) -> Any:
        if not _Import.under_way or catcher.waits:
            return real(*arguments, **options)
        catcher.waits = True
        try:
            return real(*arguments, **options)
        except Stopped as stopped:
            attempt = str(stopped)
        finally:
            catcher.waits = False
        return instead(attempt, *arguments, **options)

    return call
