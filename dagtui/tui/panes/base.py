"""Widgets that paint the session line by line, and repaint only the lines that changed."""

from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from dagtui.tui import styles
from dagtui.tui.desk import Desk
from dagtui.tui.lines import Line, clipped, padded, span, spread
from dagtui.tui.state.session import Session

FRAME = Size(4, 2)  # what it takes of a pane
_WHEEL_LINES = 3


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.session: Session = desk.session
        self._lines: list[Line] = []
        self._painted_size = Size(0, 0)
        self._base_style = styles.PLAIN

    def paint(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def wanted_height(self, screen: Size) -> int | None:
        return 1

    def sync(self) -> None:
        size, old = self._painted_size, self._lines
        if size and self.display:
            self._lines = self._filled(size)
            changed = [Region(0, y, size.width, 1) for y, line in enumerate(self._lines) if line != old[y]]
            if changed:
                self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        if (size := self.size) != self._painted_size:
            self._painted_size, self._lines = size, self._filled(size)
        self._base_style = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else []
        return Strip(Segment.apply_style(Segment.simplify(line), self._base_style))

    def _filled(self, size: Size) -> list[Line]:
        lines = self.paint(*size)[: size.height]
        return lines + [[]] * (size.height - len(lines))


class Pane(Canvas):
    """A canvas in a frame, which can have the keys. Subclasses work in the coordinates inside the frame."""

    NAME: ClassVar[str]
    inner = Size(0, 0)

    def wanted_height(self, screen: Size) -> int | None:
        """None takes whatever is left."""
        return None

    def body(self, width: int, height: int) -> list[Line]:
        """Lines of exactly `width` cells."""
        raise NotImplementedError

    def top_edge(self, width: int) -> tuple[Line, Line]:
        """Left and right. It is asked for after the body."""
        raise NotImplementedError

    def bottom_edge(self, width: int) -> tuple[Line, Line]:
        return [], []

    def move(self, dx: int, dy: int) -> None: ...
    def pan(self, dx: int, dy: int) -> None: ...
    def activate(self) -> None: ...
    def click(self, x: int, y: int) -> None: ...

    def page(self, direction: int) -> None:
        self.move(0, direction * max(self.inner.height - 1, 1))

    @property
    def has_keys(self) -> bool:
        return self.session.view.pane == self.NAME

    def title(self, text: str) -> Line:
        return [span(text, styles.ACCENT if self.has_keys else styles.STRONG)]

    def paint(self, width: int, height: int) -> list[Line]:
        self.inner = inner = Size(max(width - FRAME.width, 1), max(height - FRAME.height, 1))
        style = styles.FOCUSED_FRAME if self.has_keys else styles.FRAME
        body = self.body(*inner)[: inner.height]
        body += [[span(" " * inner.width)]] * (inner.height - len(body))

        def edge(corners: str, sides: tuple[Line, Line]) -> Line:
            left, right = ([span(" "), *clipped(side, inner.width), span(" ")] if side else [] for side in sides)
            return [span(corners[0], style), *spread(left, right, width - 2, span("─", style)), span(corners[1], style)]

        left, right = span("│ ", style), span(" │", style)
        return [
            edge("╭╮", self.top_edge(inner.width)),
            *([left, *line, right] for line in body),
            edge("╰╯", self.bottom_edge(inner.width)),
        ]

    def fitted(self, lines: list[Line]) -> list[Line]:
        return [padded(line, self.inner.width) for line in lines]

    def on_click(self, event: events.Click) -> None:
        def click(desk: Desk) -> None:
            self.session.view.pane = self.NAME
            self.click(event.x - FRAME.width // 2, event.y - 1)
            if event.chain == 2 and 0 < event.y <= self.inner.height:
                self.double_click()

        self.desk.perform(click)

    def double_click(self) -> None:
        self.activate()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -_WHEEL_LINES, event.shift or event.ctrl)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, _WHEEL_LINES, event.shift or event.ctrl)

    def on_mouse_scroll_left(self, event: events.MouseScrollLeft) -> None:
        self._wheel(event, -_WHEEL_LINES, True)

    def on_mouse_scroll_right(self, event: events.MouseScrollRight) -> None:
        self._wheel(event, _WHEEL_LINES, True)

    def _wheel(self, event: events.MouseEvent, amount: int, sideways: bool) -> None:
        event.stop()
        self.desk.perform(lambda desk: self.pan(amount, 0) if sideways else self.pan(0, amount))


def scrolled_to_show(first: int, index: int, room: int, total: int) -> int:
    """The first line in view. It moves by half a page at a time, so that most cursor moves scroll nothing."""
    if not first <= index < first + room:
        first = index - room // 2
    return max(0, min(first, total - room))


def more_marks(first: int, room: int, total: int) -> Line:
    above, below = first, total - first - room
    words = [f"↑{above:,}"] * (above > 0) + [f"↓{below:,}"] * (below > 0)
    return [span(" ".join(words), styles.MUTED)] if words else []
