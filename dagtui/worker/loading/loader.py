"""Loads a file, as many times as it takes to get past its unknowns."""

import importlib.util
import io
import os
import re
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from types import ModuleType

from msgspec.structs import replace

from dagtui.model import limits
from dagtui.model.instant import SECOND, Instant, to_instant
from dagtui.model.pipeline import LoadedFile, LoadError
from dagtui.model.project import PipelineFile, Project, Trust
from dagtui.model.scenario import Scenario
from dagtui.simulation.blueprint import Blueprint
from dagtui.simulation.profile import PROFILES
from dagtui.simulation.usercode import budget, clock, environment, marks, output, randomness
from dagtui.simulation.usercode.frames import user_files, user_globals
from dagtui.simulation.usercode.watch import watch
from dagtui.simulation.usercode.world import world
from dagtui.standin import collecting
from dagtui.worker.loading import files, shaping
from dagtui.worker.loading.errors import load_error
from dagtui.worker.loading.importing import importer
from dagtui.worker.loading.pardons import pardons
from dagtui.worker.loading.sources import ProjectLoader

_MOST_ATTEMPTS = 100
_PREFIX = "unusual_prefix_"  # as in Airflow, a file gets a name that no import can ask for


def prepare() -> None:
    """Import, in the parent, what every file needs."""
    clock.prepare()


def preload() -> None:
    """Import, in the parent, what many files will need."""
    for name in ("dataclasses", "glob", "pytz", "shutil", "subprocess", "textwrap", "urllib.parse", "yaml"):
        importlib.import_module(name)


def load_file(
    project: Project, file: PipelineFile, scenario: Scenario, trust: Trust
) -> tuple[LoadedFile, dict[str, Blueprint]]:
    """Never raises. The blueprints are by DAG id."""
    now = to_instant(scenario.now or datetime.now(UTC))
    take_over_process()
    project = replace(project, dag_folder=file.dag_folder or project.dag_folder)
    roots = tuple(dict.fromkeys((*file.import_roots, *project.import_roots)))
    forget_file()

    def begin() -> None:
        world.enter(project, scenario, PROFILES[file.airflow])
        importer.reset(roots, trust.allowed_packages)
        _rewind(now)

    world.loading, world.unknowns_match, watch.instance = True, False, ("import", os.path.basename(file.path))
    try:
        blueprints, errors = _load(file, begin)
    except BaseException as error:
        blueprints, errors = [], [load_error(file.path, error)]
    finally:
        world.loading, clock.clock.now, clock.clock.deadline = False, now, None
        watch.reset()
    read = tuple(path for path in (*user_files, *files.read_files) if path != file.path)
    result = LoadedFile(file.path, tuple(blueprint.describe() for blueprint in blueprints), tuple(errors), read)
    return result, {blueprint.pipeline.dag_id: blueprint for blueprint in blueprints}


def forget_file() -> None:
    """Drop what the loader itself holds of the last file."""
    for namespace in user_globals.values():
        if (name := str(namespace.get("__name__"))).startswith(_PREFIX):
            sys.modules.pop(name, None)
    for record in (user_files, user_globals, files.read_files, world.required):
        record.clear()
    importer.reset((), ())
    collecting.reset()
    environment.undo()
    marks.reset()
    pardons.reset()


def _load(file: PipelineFile, begin: Callable[[], None]) -> tuple[list[Blueprint], list[LoadError]]:
    blueprints, failures = collecting.collect(_run_until_loaded(file.path, begin), file)
    if not blueprints and not failures and (unset := shaping.inputs_that_hide_dags(file.path)) is not None:
        world.required |= unset
        world.unknowns_match = True
        blueprints, failures = collecting.collect(_run_until_loaded(file.path, begin), file)
    shared = shaping.shaping_doubts(file.path, [blueprint.pipeline for blueprint in blueprints])
    for blueprint in blueprints:
        pipeline = blueprint.pipeline
        blueprint.pipeline = replace(pipeline, inputs=world.inputs(), partial=shaping.partial(pipeline, shared))
    errors = [load_error(file.path, failure) for failure in failures]
    if shared and not blueprints and not errors:
        doubt = shared[0]
        line = doubt.source.line if doubt.source and doubt.source.file == file.path else None
        errors.append(LoadError(file.path, line, f"LookupError: no DAG is made without the {doubt.kind} {doubt.name}"))
    return blueprints, errors


def _run_until_loaded(path: str, begin: Callable[[], None]) -> ModuleType:
    for _ in range(_MOST_ATTEMPTS):
        begin()
        try:
            return _run(path)
        except BaseException as error:
            if not pardons.grant(error):
                raise
    begin()
    return _run(path)


def _run(path: str) -> ModuleType:
    name = _PREFIX + re.sub(r"\W", "_", os.path.splitext(os.path.basename(path))[0])
    loader = ProjectLoader(name, path)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader, submodule_search_locations=None)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def _rewind(now: Instant) -> None:
    clock.clock.now, clock.clock.deadline = now, now + round(limits.LOAD_SECONDS * SECOND)
    collecting.reset()
    environment.reset()
    randomness.reset()


@cache
def take_over_process() -> None:
    sys.dont_write_bytecode = True
    sys.stdin = io.StringIO()
    for part in (clock, output, environment, randomness, files, importer, budget):
        part.install()
