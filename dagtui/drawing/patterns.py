"""When a task runs, in one sentence."""

from datetime import UTC, tzinfo

from dagtui.model.history import History


def pattern(
    history: History, task_id: str, zone: tzinfo = UTC, by_due: bool = False, stop: int | None = None
) -> str | None:
    raise NotImplementedError
