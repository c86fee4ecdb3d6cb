"""Lays out the graph, which can take a while for a large one."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from dagtui.drawing.scene import Scene
from dagtui.drawing.view import Direction, View
from dagtui.model.errors import DagtuiError
from dagtui.model.pipeline import Pipeline
from dagtui.tui.background.lanes import Deliver, Handover, Lane
from dagtui.tui.state.session import Session

if TYPE_CHECKING:
    from dagtui.drawing.picture import Picture

_NARROW, _SLIGHT = 45, 6  # cells. In a narrow pane, a graph that overflows more than slightly gives way to the tree
_NOTICE_LINES = 3  # a notice that comes or goes is no reason to draw the graph another way


class _Wish(NamedTuple):
    tree: bool | None
    sideways: bool | None
    compact: bool | None
    room: tuple[int, int]
    view: View


class LayingOut:
    def __init__(self, session: Session, handover: Handover) -> None:
        self._session = session
        self._lane = Lane(handover, session.changed)
        self._pipeline: Pipeline | None = None
        self._wish: _Wish | None = None

    def sync(self) -> None:
        session, view = self._session, self._session.view
        pipeline = session.history.pipeline if session.history is not None else None
        if pipeline is not self._pipeline and _shape(pipeline) != _shape(self._pipeline):
            self._lane.stop()
            session.picture = self._wish = None
        self._pipeline = pipeline
        if not (pipeline and pipeline.tasks and session.graph_room):
            return
        drawn = View(folded=view.folded, unfolded=view.unfolded, focus=view.focus, ascii_only=view.ascii_only)
        room = session.graph_room
        if self._wish and room[0] == self._wish.room[0] and abs(room[1] - self._wish.room[1]) <= _NOTICE_LINES:
            room = self._wish.room
        if (wish := _Wish(view.tree, view.sideways, view.compact, room, drawn)) != self._wish:
            self._wish = wish
            self._lane.start(partial(self._work, pipeline, wish), self._fail)

    def _work(self, pipeline: Pipeline, wish: _Wish, deliver: Deliver) -> None:
        from dagtui.drawing.graph import Graph, fitting_view
        from dagtui.drawing.tree import Tree

        view = replace(wish.view, width=wish.room[0])
        as_tree = partial(Tree, pipeline, view)
        if not wish.tree:
            fitting = fitting_view(pipeline, *wish.room, view.ascii_only)
            chosen = Direction.RIGHT if wish.sideways else Direction.DOWN
            view = replace(
                view,
                direction=fitting.direction if wish.sideways is None else chosen,
                compact=fitting.compact if wish.compact is None else wish.compact,
            )
        picture: Picture = as_tree() if wish.tree else Graph(pipeline, view)
        if wish.tree is None and _NARROW > wish.room[0] < picture.width - _SLIGHT:
            picture = as_tree()
        picture.line(0, 0, 1, Scene())  # the first line is the slow one
        deliver(partial(self._keep, picture, isinstance(picture, Tree)))

    def _keep(self, picture: Picture, is_tree: bool) -> None:
        self._session.picture, self._session.picture_is_tree = picture, is_tree

    def _fail(self, error: DagtuiError) -> None:
        self._session.problem = error


def _shape(pipeline: Pipeline | None) -> object:
    return pipeline and (pipeline.tasks, pipeline.groups, pipeline.edge_labels)
