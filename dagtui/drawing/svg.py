"""The graph as an SVG image."""

from dagtui.drawing.scene import Scene
from dagtui.drawing.view import View
from dagtui.model.pipeline import Pipeline


def svg(pipeline: Pipeline, view: View, scene: Scene) -> str:
    raise NotImplementedError
