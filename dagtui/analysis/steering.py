"""Whether something other than the schedule can change what a task decides."""

from dagtui.analysis.survey import Survey
from dagtui.model.pipeline import Task, TaskKind

TRIGGER_INPUTS = frozenset({"conf", "params", "triggering_asset_events", "triggering_dataset_events"})
_SETTINGS = frozenset({"Variable", "var", "environ", "getenv"})
_OTHER_RUNS = frozenset({"run_type", "run_id", "external_trigger", "state", "current_state", "try_number"})


def names_any(survey: Survey, task: Task, words: frozenset[str]) -> bool:
    """Whether the task's code names one of these words, or that of a task whose result it could use does."""
    executed = [above for above in survey.graph.above(task.task_id) if above.kind is TaskKind.PYTHON]
    sources = {source for one in (task, *executed) for source in (one.code, one.source) if source}
    return any(survey.bench.reader.words(source) & words for source in sources)


def is_steered(survey: Survey, task: Task) -> bool:
    """Whether it may decide otherwise for other params, conf or settings, for a manual run, or after a failure."""
    return names_any(survey, task, TRIGGER_INPUTS | _SETTINGS | _OTHER_RUNS)
