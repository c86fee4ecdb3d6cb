"""A run that is green although a task in it failed."""

from collections.abc import Iterator
from itertools import islice

from dagtui.analysis.rules.problem import Problem
from dagtui.analysis.sighting import Sighting
from dagtui.analysis.survey import Survey
from dagtui.model.pipeline import Task, TaskKind
from dagtui.model.scenario import Choice, Forced
from dagtui.model.states import RunState, State

_MOST_TRIED = 30


def find(survey: Survey) -> Iterator[Problem]:
    """One finding is enough, because one watcher mends the whole pipeline."""
    return islice(filter(None, (_hidden(survey, *failure) for failure in _failures(survey))), 1)


def _failures(survey: Survey) -> Iterator[tuple[Task, Sighting, bool]]:
    """Tasks that do fail, then those that could: their success is only assumed."""
    work = [task for task in survey.pipeline.tasks if not task.is_teardown]  # Airflow overlooks these on purpose
    for task in work:
        for seen in islice(survey.where(task.task_id, State.FAILED), _MOST_TRIED):
            yield task, survey.settled(seen), True
    tolerant = [task.task_id for task in work if task.trigger_rule != "all_success"]
    for task, seen in islice(_assumed_to_succeed(survey, survey.graph.above(*tolerant)), _MOST_TRIED):
        yield task, survey.settled(seen.what_if(Forced(task.task_id, Choice.FAIL))), False


def _assumed_to_succeed(survey: Survey, tasks: list[Task]) -> Iterator[tuple[Task, Sighting]]:
    """The lowest first, because they are nearest to the task that would hide their failure."""
    for task in reversed(tasks):
        if task.kind in (TaskKind.PYTHON, TaskKind.EXTERNAL) and not task.is_teardown:
            seen = next(survey.where(task.task_id, State.SUCCESS), None)
            if seen and seen.cell(task.task_id).assumed:
                yield task, seen


def _hidden(survey: Survey, task: Task, seen: Sighting, is_real: bool) -> Problem | None:
    if seen.outcome.state is not RunState.SUCCESS or not seen.has(task.task_id, State.FAILED):
        return None
    below = survey.graph.below(task.task_id)
    cover = next((lower for lower in below if seen.ran(lower.task_id) and not lower.is_teardown), None)
    start = (
        f"The run succeeds although {task.task_id} fails"
        if is_real
        else f"If {task.task_id} fails, the run still succeeds"
    )
    cause = f"{cover.task_id} ({cover.trigger_rule}) goes on" if cover else "the last tasks are skipped"
    return Problem(
        f"{start}: {cause}, and only a run's last tasks decide its state.",
        f"Add a last task right below {task.task_id} with the default trigger rule, or make the clean-up a teardown.",
        seen,
        task,
        cover.source if cover else None,
        seen.doubts_of(cover.task_id) if cover and cover.kind is TaskKind.PYTHON else (),  # it might raise on purpose
    )
