"""The audit hook, which stops a side effect before it happens and says what it was."""

import _posixsubprocess
import os
import socket
import sys
import threading
from collections.abc import Callable
from functools import wraps
from types import FrameType
from typing import Any

from dagtui.model.doubts import DoubtKind
from dagtui.simulation.usercode.watch import watch
from dagtui.worker.seal.bounds import Bounds
from dagtui.worker.seal.rules import rules_for


class Stopped(BaseException):
    """Raised in place of an interruption, for a caller that knows how to go on without the side effect."""


class _Catcher(threading.local):
    waits = False  # for `Stopped`


catcher = _Catcher()


def prepare() -> None:
    """Give an event to the calls for which Python raises none, or one that says too little."""
    _announce(os, "mkfifo", lambda path, *_, dir_fd=None, **__: sys.audit("os.mknod", path, dir_fd))
    _announce(os, "mknod", lambda path, *_, dir_fd=None, **__: sys.audit("os.mknod", path, dir_fd))
    _announce(os, "open", lambda path, flags, *_, dir_fd=None, **__: sys.audit("os.open", path, None, flags, dir_fd))
    _announce(os, "setpriority", lambda *_, **__: sys.audit("os.setpriority"))
    _announce(socket.socket, "listen", lambda *_: sys.audit("socket.listen"))
    _announce(_posixsubprocess, "fork_exec", lambda *_: sys.audit("os.fork"))


def _announce(owner: object, name: str, announce: Callable[..., None]) -> None:
    real = getattr(owner, name)

    @wraps(real)
    def announced(*args: Any, **kwargs: Any) -> Any:
        announce(*args, **kwargs)
        return real(*args, **kwargs)

    replace(owner, name, announced)


def replace(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """The standard library asks these sets what a function can do, so a wrapper must be in the same ones."""
    real = getattr(owner, name)
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if real in able:
            able.add(wrapper)
    setattr(owner, name, wrapper)


def install(bounds: Bounds) -> None:
    rules = rules_for(bounds)
    rules["os.open"] = rules["open"]

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in rules or not (attempt := rules[event](*arguments)):
            return
        if event.startswith(("ctypes.", "socket.bind")) and _comes_from_a_package(sys._getframe(1)):
            # An allowed package may bind to C, as its compiled parts could. Some probe for IPv6 as they are imported.
            if event == "socket.bind":
                raise PermissionError(attempt)
            return
        if catcher.waits:
            raise Stopped(attempt)
        watch.interrupt(DoubtKind.SEAL, attempt)

    sys.addaudithook(hook)


def _comes_from_a_package(frame: FrameType) -> bool:
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "ctypes":
        frame = frame.f_back
    return "-packages/" in frame.f_code.co_filename
