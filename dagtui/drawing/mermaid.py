"""The graph as a Mermaid flowchart."""

from dagtui.drawing.scene import Scene
from dagtui.drawing.view import View
from dagtui.model.pipeline import Pipeline


def mermaid(pipeline: Pipeline, view: View, scene: Scene) -> str:
    raise NotImplementedError
