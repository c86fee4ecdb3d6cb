"""A case: one pipeline file, the moment it is looked at, and what Airflow did with it.

A case file holds one DAG whose id is the file's stem, and a comment line such as

    # case: now=2026-02-05T12:00:00+00:00 airflow=2,3 from=2026-02-01T00:00:00+00:00 manual=1

`now`, `from`, `until`, `manual=1`, `manual-date`, `conf`, `param`, `var` and `backfill=FROM,TO` mean what the
`dagtui run` options of the same names mean. `param` and `var` may repeat, and `conf` needs
`manual=1`. No value holds a space.
`dag=ID` names the DAG where it differs from the stem.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    path: Path
    dag_id: str
    majors: tuple[int, ...]
    now: str
    since: str | None
    until: str | None
    manual: bool
    manual_date: str | None
    conf: str | None
    params: dict[str, str]
    variables: dict[str, str]
    backfill: tuple[str, ...]

    def recording(self, major: int) -> Path:
        return self.path.with_suffix(f".airflow{major}.json")


def read_case(file: Path, line: str) -> Case:
    pairs = [field.split("=", 1) for field in line.split()]
    fields = dict(pairs)

    def repeated(name: str) -> dict[str, str]:
        return dict(value.split("=", 1) for key, value in pairs if key == name)

    return Case(
        path=file.resolve(),
        dag_id=fields.get("dag", file.stem),
        majors=tuple(map(int, fields["airflow"].split(","))),
        now=fields["now"],
        since=fields.get("from"),
        until=fields.get("until"),
        manual=fields.get("manual") == "1",
        manual_date=fields.get("manual-date"),
        conf=fields.get("conf"),
        params=repeated("param"),
        variables=repeated("var"),
        backfill=tuple(fields["backfill"].split(",")) if "backfill" in fields else (),
    )


def find_cases(paths: Iterable[str | Path]) -> list[Case]:
    """The cases in the given files and folders."""
    files = [f for p in map(Path, paths) for f in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
    lines = {file: re.search(r"^# case: (.*)$", file.read_text(encoding="utf-8"), re.MULTILINE) for file in files}
    return [read_case(file, line[1]) for file, line in lines.items() if line]


def find_recordings(paths: Iterable[str | Path]) -> list[tuple[Case, int]]:
    """Each case with each Airflow version that it was recorded on."""
    return [(case, major) for case in find_cases(paths) for major in case.majors if case.recording(major).exists()]
