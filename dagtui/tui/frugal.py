"""Cuts what is sent to the terminal down to the characters that changed, for slow links.

Textual resends a changed line from the left edge of its widget, with both colours spelled out for each segment.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from rich.cells import cell_len
from textual.drivers.linux_driver import LinuxDriver

Pen: TypeAlias = tuple[str, str, str]
"""The parameters of an SGR sequence: attributes, foreground and background."""
Cell: TypeAlias = tuple[str, Pen]

_PLAIN: Pen = ("", "", "")
_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_SGR = re.compile(r"\x1b\[([\d;]*)m")
_PARAMETER = re.compile(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+")
_CHEAPER_THAN_A_MOVE = 4  # unchanged characters


class Shadow:
    """What the terminal shows, as far as is known."""

    def __init__(self) -> None:
        self._rows: dict[int, list[Cell | None]] = {}
        self._pen = _PLAIN

    def trim(self, output: str) -> str:
        """Shorter output with the same effect. Anything but a frame, which starts with a move, passes as it is."""
        before, *moves = _MOVE.split(output)
        if before:
            return output
        pieces: list[str] = []
        for row, column, styled in zip(moves[::3], moves[1::3], moves[2::3], strict=True):
            pieces += self._trim_stretch(int(row), int(column), styled.rstrip("\n"))
        return "".join(pieces) + self._take(_PLAIN)

    def _trim_stretch(self, row: int, column: int, styled: str) -> Iterator[str]:
        first, *rest = _SGR.split(styled)
        texts = [first, *rest[1::2]]
        plain = "".join(texts)
        if not (plain.isascii() and plain.isprintable()) and any(cell_len(letter) != 1 for letter in set(plain)):
            # Terminals disagree on the width of some characters, so this row's columns are no longer known.
            self._rows.pop(row, None)
            yield f"{self._take(_PLAIN)}\x1b[{row};{column}H{styled}"
            return
        shown = self._rows.setdefault(row, [])
        shown += [None] * (column + len(plain) - len(shown))
        cursor = None
        for text, pen in zip(texts, [_PLAIN, *map(_parse, rest[::2])], strict=True):
            start, column, cells = column, column + len(text), _cells(text, pen)
            if shown[start:column] == cells:
                continue
            for here, cell in enumerate(cells, start):
                if shown[here] == cell:
                    continue
                if cursor is None:
                    yield f"\x1b[{row};{here}H"
                elif cursor >= start and here - cursor <= _CHEAPER_THAN_A_MOVE and pen == self._pen:
                    yield text[cursor - start : here - start]
                elif here > cursor:
                    yield f"\x1b[{here - cursor}C"
                if pen is not self._pen and cell != _cell(cell[0], self._pen):
                    yield self._take(pen)
                yield cell[0]
                shown[here], cursor = cell, here + 1

    def _take(self, pen: Pen) -> str:
        """The sequence that changes the terminal's pen to this one."""
        held, self._pen = self._pen, pen
        if pen == held:
            return ""
        if pen[0] == held[0] and all(new or not old for new, old in zip(pen, held, strict=True)):
            codes = [new for new, old in zip(pen, held, strict=True) if new != old]
        else:
            codes = ["0", *filter(None, pen)]
        return f"\x1b[{';'.join(codes)}m"


@lru_cache(maxsize=1024)
def _parse(parameters: str) -> Pen:
    parts: tuple[list[str], ...] = ([], [], [])
    for code in _PARAMETER.findall(parameters):
        tens = int(code.partition(";")[0]) // 10
        if code != "0":
            parts[1 if tens in (3, 9) else 2 if tens in (4, 10) else 0].append(code)
    attributes, foreground, background = map(";".join, parts)
    return attributes, foreground, background


@lru_cache(maxsize=2048)
def _cells(text: str, pen: Pen) -> list[Cell]:
    return [_cell(letter, pen) for letter in text]


def _cell(letter: str, pen: Pen) -> Cell:
    """The colour of a plain space does not show."""
    return letter, ("", "", pen[2]) if letter == " " and not pen[0] else pen


class FrugalDriver(LinuxDriver):
    _shadow = Shadow()

    def start_application_mode(self) -> None:
        self._shadow = Shadow()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def write(self, data: str) -> None:
        super().write(self._shadow.trim(data))

    def forget(self) -> None:
        """The terminal no longer shows what was sent to it."""
        self._shadow = Shadow()
