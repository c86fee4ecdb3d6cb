"""The printed table of runs and tasks."""

from collections.abc import Sequence
from datetime import UTC, tzinfo

from rich.text import Text

from dagtui.model.history import History


def grid_lines(
    history: History,
    width: int,
    zone: tzinfo = UTC,
    ascii_only: bool = False,
    tasks: Sequence[str] | None = None,
    around: int | None = None,
) -> list[Text]:
    raise NotImplementedError
