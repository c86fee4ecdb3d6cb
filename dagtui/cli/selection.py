"""Loading what a request names, and catching mistyped ids."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import PurePath

from dagtui.cli.options import Request
from dagtui.cli.output import Progress, short_path, warn
from dagtui.client.simulator import Simulator
from dagtui.model.errors import DagtuiError, UsageError
from dagtui.model.pipeline import LoadError, Pipeline
from dagtui.project.mistypes import mistyped_ids
from dagtui.project.naming import nearest
from dagtui.project.times import default_zone

_MOST_NAMES_LISTED = 12


@dataclass
class Selection:
    pipelines: list[Pipeline]  # all that loaded, or those that `--dag` names
    errors: list[LoadError]
    zone: tzinfo = UTC  # times are shown in the zone that they are typed in: Airflow's default one
    refused: int = 0  # how many pipelines the options could not be applied to

    def fail(self, pipeline: Pipeline, error: DagtuiError) -> None:
        """A pipeline could not be simulated. That costs only itself."""
        message = str(error) if pipeline.dag_id in str(error) else f"{pipeline.dag_id}: {error}"
        self.errors.append(LoadError(pipeline.file, pipeline.source.line if pipeline.source else None, message))
        self.refused += isinstance(error, UsageError)

    def finish(self) -> int:
        """Reports the errors on stderr, and returns the exit code."""
        for error in self.errors:
            warn(f"{short_path(error.file)}{f':{error.line}' if error.line else ''}: {error.message}")
        return 2 if self.pipelines and self.refused == len(self.pipelines) else int(bool(self.errors))


def select(simulator: Simulator, request: Request) -> Selection:
    """Raises UsageError for an id that matches nothing, unless it may be in a file that did not load."""
    files, progress = [], Progress()
    for loaded in simulator.load(request.scenario):
        files.append(loaded)
        progress.show(f"Loaded {len(files):,} of {len(simulator.project.files):,} files")
    progress.clear()
    pipelines = [pipeline for file in files for pipeline in file.pipelines]
    errors = [error for file in files for error in file.errors]
    for mistype in mistyped_ids(request.scenario, pipelines, request.scenario_file):
        if mistype.certain or not (errors or request.scenario_was_found):
            raise UsageError(mistype.message)
        if mistype.has_near_match:
            warn(f"Warning: {mistype.message}")
    chosen = [pipeline for pipeline in pipelines if request.dag_id in (None, pipeline.dag_id)]
    if request.dag_id is not None and not chosen:
        hint = nearest(request.dag_id, (pipeline.dag_id for pipeline in pipelines))
        message = f"There is no pipeline {request.dag_id!r} in {short_path(request.path)}."
        if hint or not errors:
            Selection([], errors).finish()
            raise UsageError(message + (hint or choices([pipeline.dag_id for pipeline in pipelines])))
        warn(f"{message} It may be in a file that did not load.")
    elif not pipelines and not errors:
        warn(f"No pipelines were found in {short_path(request.path)}.")
    return Selection(chosen, errors, default_zone(request.scenario, simulator.project))


def only_pipeline(selection: Selection, task_id: str | None = None) -> Pipeline:
    """For the commands that show one pipeline. A task id, or the name of the file, can single it out."""
    pipelines = selection.pipelines
    owners = [pipeline for pipeline in pipelines if any(task.task_id == task_id for task in pipeline.tasks)]
    if len(candidates := owners or pipelines) == 1:
        return candidates[0]
    if len({pipeline.file for pipeline in candidates}) == 1 and (namesakes := _named_like_their_file(candidates)):
        return namesakes[0]
    selection.finish()
    if not candidates:
        raise (DagtuiError if selection.errors else UsageError)("There is no pipeline to show.")
    if task_id and not owners:
        known = (task.task_id for pipeline in pipelines for task in pipeline.tasks)
        raise UsageError(f"No pipeline has a task {task_id!r}.{nearest(task_id, known)}")
    if len(dag_ids := {pipeline.dag_id for pipeline in candidates}) == 1:
        raise UsageError(f"Name one of the files.{choices([short_path(pipeline.file) for pipeline in candidates])}")
    raise UsageError(f"Choose a pipeline with --dag.{choices(sorted(dag_ids))}")


def _named_like_their_file(pipelines: list[Pipeline]) -> list[Pipeline]:
    return [pipeline for pipeline in pipelines if pipeline.dag_id == PurePath(pipeline.file).stem]


def require(name: str, known: list[str], problem: str) -> None:
    if name not in known:
        raise UsageError(f"{problem} {name!r}.{nearest(name, known) or choices(known)}")


def choices(names: list[str]) -> str:
    """The tail of an error message that lists what there is."""
    more = f", and {len(names) - _MOST_NAMES_LISTED:,} more" if len(names) > _MOST_NAMES_LISTED else ""
    return f" The choices are: {', '.join(names[:_MOST_NAMES_LISTED])}{more}." if names else ""
