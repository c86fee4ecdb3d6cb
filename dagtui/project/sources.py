"""What a Python file's text gives away, without running or parsing it."""

import re
from functools import cached_property
from pathlib import Path

from dagtui.project.texts import skim

_STRING_OR_COMMENT = re.compile(r"""\"\"\".*?\"\"\"|'''.*?'''|("[^"\n]*"|'[^'\n]*')|#[^\n]*""", re.DOTALL)
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import *(\([^)]*|.*)|import +(.*))", re.MULTILINE)
_FIRST_NAMES = re.compile(r"(?:^|[,(])\s*([\w.]+)")
_MAKES_DAG = re.compile(r"\bDAG\(|@(\w+\.)*(dag|asset)\b")
_OLD_MODULE = re.compile(
    r"airflow\.(contrib\b|(operators|sensors|hooks)\.(\w+_(operator|sensor|hook)|dummy|sensors|[A-Z]\w+)\b"
    r"|utils\.dates\.days_ago)"
)
_NEW_MODULE = re.compile(r"airflow\.(sdk|providers\.standard)\b")
_OLD_ARGUMENT = re.compile(r"""[(,]\s*schedule_interval\s*=(?!=)|["']schedule_interval["']\s*:""")


class SourceFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = skim(path)

    @cached_property
    def _code(self) -> str:
        """The text without its comments and docstrings."""
        return _STRING_OR_COMMENT.sub(lambda match: match[1] or "", self.text)

    @cached_property
    def imports(self) -> list[str]:
        """Absolute dotted names: `from a import b` gives "a.b"."""
        names = []
        for module, members, modules in _IMPORT.findall(self._code):
            if not module:
                names += _FIRST_NAMES.findall(modules)
            elif not module.startswith("."):
                names += [f"{module}.{member}" for member in _FIRST_NAMES.findall(members)] or [module]
        return names

    def passes_safe_mode(self, airflow: int | None) -> bool:
        """Airflow's own test of whether a file is worth importing."""
        text = self.text.lower()
        return "airflow" in text and ("dag" in text or (airflow != 2 and "asset" in text))

    @property
    def makes_dag(self) -> bool:
        """A stricter test, for files that are not in a known DAG folder."""
        return (
            "airflow" in self.text
            and any(name.partition(".")[0] == "airflow" for name in self.imports)
            and _MAKES_DAG.search(self._code) is not None
        )

    @cached_property
    def version(self) -> tuple[int, str] | None:
        """The Airflow version that the file is written for, and why."""
        if "schedule_interval" in self.text and _OLD_ARGUMENT.search(self._code):
            return 2, "the file uses schedule_interval"
        for airflow, modules in ((2, _OLD_MODULE), (3, _NEW_MODULE)):
            if module := next(filter(None, map(modules.match, self.imports)), None):
                return airflow, f"the file imports {module[0]}"
        if "schedule_interval" in self.text and re.search(r"\bschedule_interval\b", self._code):
            return 2, "the file uses schedule_interval"
        return None
