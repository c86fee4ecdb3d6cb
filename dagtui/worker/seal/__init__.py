"""Keeps users' code from having any effect outside its own process and scratch folder.

An audit hook stops an attempt and names it. On Linux, the kernel refuses whatever gets past the hook.
"""

import sys
from pathlib import Path

from dagtui.model.messages import Load
from dagtui.worker.seal import budgets, hook
from dagtui.worker.seal.bounds import Bounds

if sys.platform == "linux":
    from dagtui.worker.seal import kernel


def prepare() -> None:
    """In the parent, once: the part of the work that every child shares."""
    hook.prepare()
    if sys.platform == "linux":
        kernel.prepare()


def die_with(parent: int) -> None:
    if sys.platform == "linux":
        kernel.die_with(parent)


def close(scratch: Path, load: Load) -> None:
    """Seal this process for good. It must have one thread."""
    bounds = Bounds(scratch, load)
    budgets.impose()
    if sys.platform == "linux":
        kernel.enforce(bounds)
    hook.install(bounds)
