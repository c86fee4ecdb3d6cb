"""What the simulation cannot know, in words, and how to tell it."""

import shlex
from pathlib import PurePath

from dagtui.drawing.text import plain, shorten
from dagtui.model.doubts import Doubt, DoubtKind, Input, InputStatus, Source

_DOUBTS = {
    DoubtKind.PACKAGE: "it uses {}, from a package that is not loaded",
    DoubtKind.VARIABLE: "it reads the Variable {}, which has no value here",
    DoubtKind.CONNECTION: "it uses the connection {}, which is never opened here",
    DoubtKind.ENVIRONMENT: "it reads the environment variable {}, which is not set here",
    DoubtKind.FILE: "it needs {}, which does not exist here",
    DoubtKind.SEAL: "it tried to {}, which the seal stopped",
    DoubtKind.BUDGET: "it used up its {}",
    DoubtKind.RANDOM: "it drew a random value from {}",
    DoubtKind.EXTERNAL: "the work of {} is never executed here",
    DoubtKind.HUMAN: "it waits for a person: {}",
    DoubtKind.UPSTREAM: "it uses the result of {}, which is not known",
    DoubtKind.UNSUPPORTED: "it uses {}, which is not simulated",
}
INPUT_KINDS = {
    DoubtKind.PACKAGE: "package",
    DoubtKind.VARIABLE: "Variable",
    DoubtKind.CONNECTION: "connection",
    DoubtKind.ENVIRONMENT: "environment variable",
    DoubtKind.FILE: "file",
}
_STATUSES = {
    InputStatus.SUPPLIED: "is supplied",
    InputStatus.DEFAULT: "is not supplied, so the code's default counts",
    InputStatus.UNSET: "reads as unset",
    InputStatus.UNKNOWN: "is not known",
}


def source_words(source: Source) -> str:
    """Such as "deploy_pipeline.py:9"."""
    return f"{plain(PurePath(source.file).name)}:{source.line}"


def doubt_words(doubt: Doubt) -> str:
    """A clause about a task or a file: "it reads the Variable region, which has no value here"."""
    return _DOUBTS[doubt.kind].format(shorten(plain(doubt.name), 300))


def input_words(read: Input) -> str:
    """Such as "Variable region is supplied: eu"."""
    value = "" if read.value is None else f": {shorten(plain(read.value), 120)}"
    return f"{INPUT_KINDS.get(read.kind, read.kind)} {plain(read.name)} {_STATUSES[read.status]}{value}"


def supplying_option(unknown: Doubt | Input) -> str | None:
    """The command-line option that supplies it, if there is one: "--var region=VALUE"."""
    name = plain(unknown.name)
    match unknown.kind:
        case DoubtKind.VARIABLE:
            return f"--var {shlex.quote(f'{name}=VALUE')}"
        case DoubtKind.ENVIRONMENT:
            return f"--env {shlex.quote(f'{name}=VALUE')}"
        case DoubtKind.PACKAGE:
            return f"--allow {shlex.quote(name.partition('.')[0])}"
    return None


def supplying_words(unknown: Doubt | Input) -> str:
    """A sentence on how to supply it, or to do without it."""
    option = supplying_option(unknown)
    if unknown.kind is DoubtKind.PACKAGE:
        return f"If it is installed beside dagtui, load it with {option}."
    if unknown.kind is DoubtKind.FILE:
        return "Create the file, or force the task's outcome."
    return f"Supply it with {option}." if option else "It cannot be supplied: force the task's outcome instead."
