"""The text of an unknown value. It is fit for a task id or a path, and can be recognised inside longer text."""

import re

from dagtui.model.doubts import Doubt

_PREFIX = "UNKNOWN_"
_LONGEST_NAME = 40
_doubts: dict[str, Doubt] = {}  # by mark, in lower case
reset = _doubts.clear


def mark_for(doubt: Doubt) -> str:
    mark = _PREFIX + re.sub(r"[^A-Za-z0-9]+", "_", doubt.name).strip("_")[-_LONGEST_NAME:]
    _doubts.setdefault(mark.lower(), doubt)
    return mark


def doubt_in(text: str) -> Doubt | None:
    if not _doubts or _PREFIX.lower() not in (text := text.lower()):
        return None
    found = [mark for mark in _doubts if mark in text]
    return _doubts[max(found, key=len)] if found else None
