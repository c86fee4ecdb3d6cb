"""What one task's code can reach."""

from collections.abc import Callable
from functools import partial

from dagtui.model.doubts import Source
from dagtui.simulation.usercode.handovers import traces_handed_over
from dagtui.simulation.usercode.holdings import Holdings
from dagtui.simulation.usercode.reach import Reach
from dagtui.simulation.usercode.snapshots import take, undo_steps
from dagtui.simulation.usercode.trail import distinct
from dagtui.simulation.usercode.world import world

_MOST_DOUBTS = 10


class Footprint:
    """Made once for each task, after the load, from its callable and arguments (and its operator, if users wrote it).

    Arguments that are worked out from an unknown where the task or its DAG is made count too.
    """

    def __init__(self, *roots: object, made_at: Source | None = None, dag_made_at: Source | None = None) -> None:
        reach = Reach(roots)
        traces = list(Holdings(reach).traces(roots)) if world.trail.has_unknowns else []
        if world.trail:
            traces += traces_handed_over(reach, roots, made_at, dag_made_at)
        traces.sort(key=lambda trace: not trace.spoils)
        self.doubts = tuple(distinct(trace.doubt for trace in traces)[:_MOST_DOUBTS])  # they hold for every call
        self.answer_is_unknown = any(trace.spoils for trace in traces)  # else the doubts only mark it as assumed
        steps = undo_steps(reach)
        self.restore: Callable[[], None] | None = partial(take, steps) if steps else None  # call it after each call
