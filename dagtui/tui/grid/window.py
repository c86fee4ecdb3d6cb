"""Which columns are in view."""

from itertools import islice

from dagtui.model.history import History
from dagtui.tui.grid.columns import Columns
from dagtui.tui.grid.sheet import NOW_WIDTH, RUN_WIDTH, SHARE_WIDTHS, Sheet
from dagtui.tui.state.session import Session
from dagtui.tui.state.view import Zoom


class Window:
    """It stays still until the cursor leaves it, and then centres on the cursor."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sheet: Sheet | None = None
        self._made_from: object = None
        self._shape: object = None

    def sheet(self, history: History, width: int) -> Sheet:
        session, sheet, view = self._session, self._sheet, self._session.view
        columns = Columns(history, view, session.zone)
        head = session.playhead
        shape = (session.target, view.zoom, view.run_filter, width)
        progress = (head, bool(head and session.detail_of(head.run)))
        made_from = (shape, progress, session.revision, session.baseline, view.by_start, view.zone, view.ascii_only)
        place = sheet.place_of(session.cursor.run) if sheet and shape == self._shape else None
        if sheet and made_from == self._made_from and (place is not None or not self._is_kept(columns)):
            return sheet
        cell_width = self._cell_width(columns, width - NOW_WIDTH)
        count = max((width - NOW_WIDTH) // cell_width, 1)
        if place is None:
            place = count * 2 // 3 if shape != self._shape else count // 2
        shown = columns.around(session.cursor.run, min(place, count - 1), count)
        self._sheet = Sheet(session, columns, shown, cell_width)
        self._made_from, self._shape = made_from, shape if history.finished or session.cursor.key else None
        return self._sheet

    def _is_kept(self, columns: Columns) -> bool:
        return columns.kept(self._session.cursor.run, 1) == self._session.cursor.run

    @staticmethod
    def _cell_width(columns: Columns, room: int) -> int:
        """Zoomed out, the widest with which the whole history fits."""
        if columns.zoom is Zoom.RUN:
            return RUN_WIDTH
        count = len(list(islice(columns.walk(0, 1), room + 1)))
        narrowest = 1 if columns.zoom is Zoom.MONTH else 3
        widths = [width for width in SHARE_WIDTHS if width >= narrowest]
        return next((width for width in widths if width * count <= room), narrowest)
