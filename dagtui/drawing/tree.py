"""The graph as an outline."""

from dagtui.drawing.graph import Graph


class Tree(Graph):
    """Shows a join once, and points to it from its other parents."""
