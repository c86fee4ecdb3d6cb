"""Which widgets there are, and which of them show. To add a pane, list it here."""

from collections.abc import Mapping

from textual.geometry import Size
from textual.widget import Widget

from dagtui.tui.panes.bars import FooterBar, HeaderBar
from dagtui.tui.panes.base import Canvas, Pane
from dagtui.tui.panes.details import DetailsPane
from dagtui.tui.panes.graph import GraphPane
from dagtui.tui.panes.grid import GridPane
from dagtui.tui.panes.notices import NoticeBar
from dagtui.tui.panes.pipelines import PipelinesPane
from dagtui.tui.state.session import Session

BARS_ABOVE: tuple[type[Canvas], ...] = (HeaderBar, NoticeBar)
UPPER_PANES: tuple[type[Pane], ...] = (PipelinesPane, GraphPane, DetailsPane)
LOWER_PANES: tuple[type[Pane], ...] = (GridPane,)
BARS_BELOW: tuple[type[Canvas], ...] = (FooterBar,)

_WIDTH_FOR_THE_LIST = 120
_WIDTH_FOR_TWO_PANES = 70
_HEIGHT_FOR_TWO_ROWS = 16


def reachable(session: Session, screen: Size) -> list[str]:
    """The panes that Tab goes through."""
    names = [pane.NAME for pane in (*UPPER_PANES, *LOWER_PANES)]
    project = session.catalog.project
    several = len(session.catalog.entries) > 1 or (project and len(project.files) > 1)
    if screen.width < _WIDTH_FOR_THE_LIST or not several or session.setup.tour:
        names.remove(PipelinesPane.NAME)
    return names


def arrange(session: Session, canvases: Mapping[type[Canvas], Canvas], upper: Widget, screen: Size) -> None:
    """As the screen shrinks, the side panes give way and the grid stays."""
    view, shown = session.view, reachable(session, screen)
    if view.pane not in shown:
        view.pane = GridPane.NAME
    if alone := view.maximised or screen.height < _HEIGHT_FOR_TWO_ROWS:
        shown = [view.pane]
    elif screen.width < _WIDTH_FOR_TWO_PANES:
        shown.remove(DetailsPane.NAME if view.pane == GraphPane.NAME else GraphPane.NAME)
    _set(upper, any(pane.NAME in shown for pane in UPPER_PANES), None)
    bars = [canvas for canvas in canvases.values() if not isinstance(canvas, Pane)]
    heights = [bar.wanted_height(screen) for bar in bars]
    for bar, height in zip(bars, heights, strict=True):
        _set(bar, True, height)
    room = screen.with_height(screen.height - sum(filter(None, heights)))
    for pane in canvases.values():
        if isinstance(pane, Pane):
            _set(pane, pane.NAME in shown, None if alone else pane.wanted_height(room))
            pane.set_class(alone or screen.width < _WIDTH_FOR_TWO_PANES, "-alone")


def _set(widget: Widget, shown: bool, height: int | None) -> None:
    """Textual lays the screen out again on any assignment to a style, so only changes are assigned."""
    if widget.display != shown:
        widget.display = shown
    held = widget.styles.inline.height
    if (held and held.value) != height:
        widget.styles.height = height
