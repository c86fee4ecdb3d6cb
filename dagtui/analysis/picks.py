"""Runs for each choice of each decider that the simulation cannot call. One varies at a time: the work is linear."""

from collections.abc import Iterator

from dagtui.analysis.graph import Graph, choices, first_choices
from dagtui.analysis.sighting import Sighting
from dagtui.model.doubts import Doubt
from dagtui.model.pipeline import Task
from dagtui.model.states import State

Unsure = dict[Task, tuple[Sighting, tuple[Doubt, ...]]]
"""For each decider whose answer is unknown or assumed: a run that can reach it, and why it is not known."""


def find_unsure(graph: Graph, sightings: list[Sighting]) -> Unsure:
    unsure: Unsure = {}
    for decider in graph.deciders:
        task_id = decider.task_id
        seen = next((seen for seen in sightings if seen.ran(task_id) and seen.cell(task_id).assumed), None)
        if seen:
            unsure[decider] = seen, seen.doubts_of(task_id)
        elif seen := next((seen for seen in sightings if seen.has(task_id, State.UNDECIDED)), None):
            # Every other decider that is not on the way is forced too, only because that makes the run cheap.
            aside = (other for other in graph.deciders if other is not decider and not graph.sides(other, task_id))
            reached = seen.what_if(*first_choices(aside), *graph.route(task_id, unsure, every_side=True))
            if reached.ran(task_id) and reached.cell(task_id).assumed:
                unsure[decider] = seen, reached.doubts_of(task_id)
    return unsure


def try_picks(graph: Graph, unsure: Unsure) -> Iterator[Sighting]:
    for decider, (seen, doubts) in unsure.items():
        others = [*first_choices(unsure), *graph.route(decider.task_id, unsure)]
        yield from (seen.what_if(*others, choice, doubts=doubts) for choice in choices(decider))
