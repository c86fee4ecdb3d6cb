"""Runs across, tasks down."""

from bisect import bisect_right
from collections import Counter
from functools import lru_cache

from rich.cells import cell_len
from textual.geometry import Size

from dagtui.drawing.text import fit, plain
from dagtui.model.history import History
from dagtui.model.states import State
from dagtui.tui import styles
from dagtui.tui.actions import looking
from dagtui.tui.desk import Desk
from dagtui.tui.grid.captions import Captions
from dagtui.tui.grid.columns import Columns
from dagtui.tui.grid.sheet import RUN_ROW, Sheet
from dagtui.tui.grid.window import Window
from dagtui.tui.lines import Line, padded, span, width_of
from dagtui.tui.panes.base import Pane, more_marks, scrolled_to_show
from dagtui.tui.panes.empty import centred, nothing_to_show
from dagtui.tui.state import playback
from dagtui.tui.state.changes import count_ran, count_states

_HEADING_LINES = 3
_LEAST_HEIGHT = 6


class GridPane(Pane):
    NAME = "grid"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._window, self._captions = Window(self.session), Captions(self.session)
        self._sheet: Sheet | None = None
        self._first_row = 0
        self._followed = (-1, 0)
        self._label_width = 0
        self._rows: dict[str, Line] = {}
        self._rows_from: object = None

    def wanted_height(self, screen: Size) -> int | None:
        history = self.session.history
        rows = len(history.pipeline.tasks) if history is not None else 0
        return max(min(rows + _HEADING_LINES + 2, (screen.height - 2) * 9 // 20 + 1), _LEAST_HEIGHT)

    def top_edge(self, width: int) -> tuple[Line, Line]:
        title = self.title("Runs") + self._captions.settings()
        return title, self._captions.pattern(width - width_of(title) - 3)

    def bottom_edge(self, width: int) -> tuple[Line, Line]:
        history, sheet = self.session.history, self._sheet
        if not (history and sheet):
            return [], []
        more = more_marks(self._first_row, self.inner.height - _HEADING_LINES, len(history.pipeline.tasks))
        return self._captions.selection(history, width), more

    def body(self, width: int, height: int) -> list[Line]:
        session, history = self.session, self.session.history
        self._sheet = None
        if not history or not history.pipeline.tasks:
            return centred(nothing_to_show(session), width, height)
        ended = playback.runs_ended(session, history)
        count_width = 2 * len(f"{max(ended, history.timeline.past):,}") + len(" of ") + 1
        self._label_width = min(_longest_name(history), max(width * 3 // 10, 8)) + 1
        cells_width = max(width - self._label_width - count_width, 1)
        sheet = self._sheet = self._window.sheet(history, cells_width)
        if not sheet.shown:
            return centred("No run passes the filter. Press f to change it, or Esc to drop it.", width, height)
        if self._rows_from != (sheet, width):
            self._rows_from, self._rows = (sheet, width), {}
        place, tally = sheet.place_of(session.cursor.run), history.tally(0, ended)

        def line(label: Line, cells: Line, count: str) -> Line:
            return [
                *label,
                *padded(cells, cells_width),
                span(count.rjust(count_width), None if " of " in count else styles.MUTED),
            ]

        def task_line(task_id: str, selected: bool) -> Line:
            label = span(fit(plain(task_id), self._label_width - 1) + " ", styles.ACCENT if selected else None)
            return line([label], sheet.row(task_id, place if selected else None), _ran(history, tally, task_id))

        def kept_line(task_id: str) -> Line:
            if task_id not in self._rows:
                run_label = [span("(run)".ljust(self._label_width), styles.MUTED)]
                is_task = task_id != RUN_ROW
                self._rows[task_id] = (
                    task_line(task_id, False) if is_task else line(run_label, sheet.row(RUN_ROW), "ran")
                )
            return self._rows[task_id]

        margin = [span(" " * self._label_width)]
        lines = [line(margin, sheet.upper_heading(cells_width), ""), line(margin, sheet.lower_heading(place), "")]
        lines.append(kept_line(RUN_ROW))
        for task_id in self._tasks_in_view(history, height - _HEADING_LINES):
            lines.append(task_line(task_id, True) if task_id == session.cursor.task_id else kept_line(task_id))
        return lines

    def _tasks_in_view(self, history: History, room: int) -> list[str]:
        tasks, row = history.pipeline.tasks, history.task_rows[self.session.cursor.task_id]
        if room != self._followed[1] and row < room:
            self._first_row = 0
        kept_in_view = self._first_row if (row, room) == self._followed else row
        self._first_row = scrolled_to_show(self._first_row, kept_in_view, room, len(tasks))
        self._followed = (row, room)
        return [task.task_id for task in tasks[self._first_row : self._first_row + max(room, 0)]]

    def move(self, dx: int, dy: int) -> None:
        looking.move_in_grid(self.session, dx, dy)

    def page(self, direction: int) -> None:
        self.move(direction * (len(self._sheet.shown) if self._sheet else 1), 0)

    def pan(self, dx: int, dy: int) -> None:
        history = self.session.history
        if history is not None and dy and len(history.pipeline.tasks) > self.inner.height - _HEADING_LINES:
            self._first_row += dy
        else:
            self.move(dx or dy, 0)

    def activate(self) -> None:
        looking.zoom(self.desk, -1)

    def click(self, x: int, y: int) -> None:
        session, history, sheet = self.session, self.session.history, self._sheet
        if not (history and sheet and sheet.shown and 0 <= y < self.inner.height):
            return
        row = self._first_row + y - _HEADING_LINES
        if y >= _HEADING_LINES and row < len(history.pipeline.tasks):
            session.cursor.go_to_task(history.pipeline.tasks[row].task_id)
        if (place := bisect_right(sheet.offsets, x - self._label_width) - 1) >= 0:
            start = sheet.shown[place].start
            session.select_run(Columns(history, session.view, session.zone).kept(start, 1) or start)


@lru_cache(maxsize=1)
def _longest_name(history: History) -> int:
    return max(len("(run)"), *(cell_len(plain(task_id)) for task_id in history.task_rows))


def _ran(history: History, tally: Counter[int], task_id: str) -> str:
    counts = count_states(history, tally, task_id)
    return f"{count_ran(counts):,} of {counts.total() - counts[State.ABSENT]:,}"
