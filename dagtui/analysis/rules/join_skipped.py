"""A join that is skipped whichever side of a branch is taken."""

from collections.abc import Iterator

from dagtui.analysis.graph import first_choices, following
from dagtui.analysis.rules.problem import Problem
from dagtui.analysis.sighting import Sighting
from dagtui.analysis.survey import Survey
from dagtui.model.pipeline import Task, TaskKind
from dagtui.model.states import State


def find(survey: Survey) -> Iterator[Problem]:
    for join, branch, seen in skipped_joins(survey):
        yield Problem(
            f"{join.task_id} is skipped whichever side {branch.task_id} takes, because its trigger rule, "
            f"{join.trigger_rule}, does not allow for the side that is skipped.",
            'Give it trigger_rule="none_failed_min_one_success".',
            seen,
            join,
            doubts=survey.unsure[branch][1] if branch in survey.unsure else (),  # it might take several sides at once
        )


def skipped_joins(survey: Survey) -> Iterator[tuple[Task, Task, Sighting]]:
    """Each such join, its branch, and a run that skips it."""
    graph = survey.graph
    branches = [task for task in reversed(graph.deciders) if task.kind is TaskKind.BRANCH]
    blocked: list[tuple[str, Task]] = []
    for join in survey.pipeline.tasks:
        if len(join.upstream) < 2 or not survey.sightings or survey.ever_ran(join.task_id):
            continue
        for branch in branches:
            if any(branch is other and graph.is_above(upper, join.task_id) for upper, other in blocked):
                continue
            if _joins_sides(survey, join, branch) and (seen := _skipped_on_each_side(survey, join, branch)):
                blocked.append((join.task_id, branch))
                yield join, branch, seen
                break


def _joins_sides(survey: Survey, join: Task, branch: Task) -> bool:
    """Whether the join's parents lie on different sides of the branch."""
    return len({survey.graph.sides(branch, parent) for parent in join.upstream} - {()}) > 1


def _skipped_on_each_side(survey: Survey, join: Task, branch: Task) -> Sighting | None:
    graph = survey.graph
    # With every side of every branch taken, the join must run: then this branch alone is to blame.
    route = graph.route(join.task_id, graph.deciders, every_side=True)
    widest = survey.sightings[0].what_if(*first_choices(survey.unsure), *route)
    if not widest.ran(join.task_id):
        return None
    for side in graph.sides(branch, join.task_id):
        seen = widest.what_if(following(branch, (side,)))
        if seen.cell(join.task_id).state is not State.SKIPPED:
            return None
    real = (real for real in survey.where(join.task_id, State.SKIPPED) if any(map(real.ran, join.upstream)))
    return next((one for one in real if one.ran(branch.task_id)), seen)
