"""The graph as a picture."""

from rich.segment import Segment
from rich.text import Text

from dagtui.drawing.picture import Box, Hit, Picture
from dagtui.drawing.scene import Scene
from dagtui.drawing.view import View
from dagtui.model.pipeline import Pipeline


class Graph(Picture):
    """Making one computes the layout: keep it while the pipeline and the view stay the same."""

    def __init__(self, pipeline: Pipeline, view: View) -> None:
        raise NotImplementedError

    def line(self, y: int, start: int, stop: int, scene: Scene, selected: str | None = None) -> list[Segment]:
        raise NotImplementedError

    def box(self, selected: str) -> Box | None:
        raise NotImplementedError

    def hit(self, x: int, y: int) -> Hit | None:
        raise NotImplementedError

    def neighbour(self, selected: str, dx: int, dy: int) -> str | None:
        raise NotImplementedError


def fitting_view(pipeline: Pipeline, width: int, height: int | None = None, ascii_only: bool = False) -> View:
    """The direction and density that suit a window best. No height means a page that scrolls."""
    raise NotImplementedError


def graph_legend(ascii_only: bool = False) -> list[tuple[Text, str]]:
    """Samples of the graph's shapes and lines, each with its meaning."""
    raise NotImplementedError
