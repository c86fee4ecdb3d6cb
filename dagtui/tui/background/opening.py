"""Finds and loads the pipeline that the user asked for."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from dagtui.client.simulator import Simulator
from dagtui.model.errors import UsageError
from dagtui.model.pipeline import LoadedFile, Pipeline
from dagtui.model.scenario import Scenario
from dagtui.project.naming import nearest
from dagtui.project.texts import skim
from dagtui.tui.background.lanes import Deliver
from dagtui.tui.state.catalog import Target
from dagtui.tui.state.session import Session


def what_a_load_sees(scenario: Scenario) -> object:
    return scenario.airflow, scenario.now, scenario.variables, scenario.env


def open_target(
    simulator: Simulator, session: Session, target: Target, scenario: Scenario, deliver: Deliver
) -> Pipeline | None:
    """Loads no more files than it takes. None if there is nothing to simulate: the catalog then has any errors."""
    seen: list[LoadedFile] = []
    for paths in _places_to_look(simulator, target):
        files = simulator.load(scenario, paths)
        deliver(partial(session.catalog.open, simulator.project))
        for loaded in files:
            deliver(partial(session.catalog.add, loaded))
            if pipeline := target.pipeline_in(loaded):
                return pipeline
            seen.append(loaded)
    others = [pipeline for loaded in seen for pipeline in loaded.pipelines]
    if target.file is None:
        if target.dag_id:
            tail = nearest(target.dag_id, [pipeline.dag_id for pipeline in others])
            among = " in the files that loaded" * any(loaded.errors for loaded in seen)
            raise UsageError(f"There is no DAG {target.dag_id!r}{among}.{tail} Press p for the list.")
        return None
    if seen and seen[0].errors:
        return None
    if not others:
        raise UsageError("This file is gone, or no longer makes a DAG. Press p to choose another.")
    return others[0]


def _places_to_look(simulator: Simulator, target: Target) -> Iterator[list[str] | None]:
    """Lists of files, the likeliest first. None is all of them."""
    if target.file:
        yield [target.file]
        return
    if target.dag_id and len(files := simulator.project.files) > 1:
        yield [file.path for file in files if target.dag_id in file.path + skim(Path(file.path))]
    yield None
