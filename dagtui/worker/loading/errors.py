"""Why a file did not load, in words for its author."""

import os
import re
import sys

from dagtui.model import limits
from dagtui.model.doubts import DoubtKind, Source
from dagtui.model.pipeline import LoadError
from dagtui.simulation.usercode.clock import DeadlinePassed
from dagtui.simulation.usercode.frames import user_sources
from dagtui.simulation.usercode.watch import Interrupted
from dagtui.simulation.usercode.world import world

_LONGEST_MESSAGE = 2000
_NEWER_SYNTAX = (
    ((3, 12), r"^\s*(type\s+\w+.*=|(async\s+def|def|class)\s+\w+\[)", "type parameters and type statements"),
    ((3, 12), r"""(?i)\b(f|rf|fr)(["'])(?:(?!\2).)*\{[^}]*(\2.*\}|\\.*\}|$)""", "such f-strings"),
    ((3, 14), r"^\s*except\*?\s+[\w.]+(\s*,\s*[\w.]+)+\s*:", "several exception types without brackets"),
    ((3, 14), r"""(?<![\w"'\\])(t|rt|tr)["']""", "template strings"),
    ((3, 15), r"^\s*lazy\s+(import|from)\s", "lazy imports"),
)


def load_error(path: str, error: BaseException) -> LoadError:
    sources = user_sources(error)
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        sources.append(Source(error.filename, error.lineno or 1))
    if isinstance(made_at := getattr(error, "source", None), Source):
        sources.append(made_at)
    message = world.mask(_describe(error))[:_LONGEST_MESSAGE]
    if sources and sources[-1].file != path:
        message += f" (in {os.path.relpath(sources[-1].file, world.project.root)}, line {sources[-1].line})"
    line = next((source.line for source in reversed(sources) if source.file == path), None)
    return LoadError(path, line, message.encode(errors="replace").decode())


def _describe(error: BaseException) -> str:
    match error:
        case Interrupted(doubt=doubt) if doubt.kind is DoubtKind.BUDGET:
            name = "AirflowTaskTimeout" if doubt.name.endswith("of time") else "ResourceWarning"
            return f"{name}: importing the file took more than {doubt.name}"
        case Interrupted(doubt=doubt) if doubt.kind is DoubtKind.SEAL:
            return f"PermissionError: the file tries to {doubt.name} as it is imported, which dagtui does not allow"
        case Interrupted(doubt=doubt):
            return f"LookupError: the file cannot be imported without the {doubt.kind} {doubt.name}"
        case DeadlinePassed():
            return f"AirflowTaskTimeout: the file sleeps for more than {limits.LOAD_SECONDS:g} s as it is imported"
        case SystemExit():
            return f"SystemExit: the file calls exit({error.code!r}) as it is imported"
        case MemoryError():
            return f"MemoryError: importing the file needs more than {limits.WORKER_BYTES // 1024**2} MB"
        case EOFError() if "reading a line" in str(error):
            return "EOFError: the file waits for input() as it is imported, and Airflow has no keyboard"
        case SyntaxError():
            return f"{type(error).__name__}: {error.msg}{_newer_syntax(error.text or '')}"
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:  # users' own `__str__`
        return type(error).__name__


def _newer_syntax(line: str) -> str:
    for version, pattern, feature in _NEWER_SYNTAX:
        if sys.version_info < version and re.search(pattern, line.rstrip()):
            needed, running = (".".join(map(str, each[:2])) for each in (version, sys.version_info))
            return f". This looks like newer syntax: {feature} need Python {needed}, and dagtui runs on {running}"
    return ""
