"""From a path to a `Project`: its pipeline files, their Airflow version, and where they import from."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from dagtui.model.errors import UsageError
from dagtui.model.project import PipelineFile, Project
from dagtui.project import layout
from dagtui.project.config import configured_folder, find_config, read_config
from dagtui.project.naming import nearest
from dagtui.project.pins import pinned_version
from dagtui.project.searching import folder_version, pipeline_files, search
from dagtui.project.sources import SourceFile

_DEFAULT_VERSION = (3, "nothing names a version, so it is the default")


def open_project(path: Path, airflow: int | None = None, environ: Mapping[str, str] = os.environ) -> Project:
    """`path` is a repository, a DAG folder, or a folder or file inside one. `airflow` is the version asked for."""
    path = locate(path)
    start = path if path.is_dir() else path.parent
    root = layout.find_root(start)
    folders = _Survey(start, root, airflow, environ).dag_folders(path)
    # What every folder shares belongs to the project; with one folder, that is everything.
    shared_roots = [entry for entry in folders[0].import_roots if all(entry in other.import_roots for other in folders)]
    files = [folder.describe(source, alone=len(folders) == 1) for folder in folders for source in folder.sources]
    return Project(str(root), str(folders[0].path), tuple(files), tuple(shared_roots), folders[0].config)


def locate(path: Path) -> Path:
    """The absolute path. A file that is a symlink keeps its own place, because its imports are found from there."""
    path = Path(os.path.expanduser(path))
    if not os.path.exists(path):
        siblings = os.listdir(path.parent) if os.access(path.parent, os.R_OK) and path.parent.is_dir() else []
        raise UsageError(f"There is no file or folder {str(path)!r}.{nearest(path.name, siblings)}")
    if not os.access(path, os.R_OK):
        raise UsageError(f"{path}: Permission denied.")
    if not (path.is_dir() or path.is_file()):
        raise UsageError(f"{path} is neither a file nor a folder.")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def samples_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / layout.SAMPLES if (package / layout.SAMPLES).is_dir() else package.parent / layout.SAMPLES


def default_path() -> Path:
    """The DAG folder of the project that the current folder is in, or else the samples."""
    here = Path.cwd()
    root = layout.find_root(here)
    if layout.is_samples(root / layout.SAMPLES):
        return root / layout.SAMPLES
    for start in dict.fromkeys([here, root]):
        if known := _Survey(start, root, None, os.environ).known_dag_folder:
            return known
        dag_folders, loose_files = search(start)
        if dag_folders or any(SourceFile(file).makes_dag for file in loose_files):
            return dag_folders[0] if len(dag_folders) == 1 else start
    return samples_folder()


class _DagFolder:
    """A DAG folder, and the files wanted from it."""

    def __init__(self, path: Path, root: Path, airflow: int | None, environ: Mapping[str, str]) -> None:
        self.path, self._root = path, root
        chain = layout.up_to(path, root)
        self.config = read_config(find_config(chain), environ)
        self.sources: list[SourceFile] = []
        self._settled = (airflow, "it was asked for") if airflow else pinned_version(chain, root)

    @cached_property
    def _fallback(self) -> tuple[int, str]:
        return folder_version(self.path) or _DEFAULT_VERSION

    @cached_property
    def import_roots(self) -> tuple[str, ...]:
        roots = layout.import_roots(self.path, self._root, self.config)
        imports = {name for source in self.sources if self._root.name in source.text for name in source.imports}
        if layout.imported_by_name(self._root, imports):
            roots.append(self._root.parent)
        return tuple(map(str, roots))

    def take(self, path: Path) -> "_DagFolder":
        if path.is_dir():
            self.sources += pipeline_files(path, self.path, (self._settled or self._fallback)[0], self.config)
        else:
            self.sources.append(SourceFile(path))
        return self

    def describe(self, source: SourceFile, alone: bool) -> PipelineFile:
        airflow, why = self._settled or source.version or self._fallback
        return PipelineFile(str(source.path), airflow, why)


class _Survey:
    """Works out which DAG folders a path stands for."""

    def __init__(self, start: Path, root: Path, airflow: int | None, environ: Mapping[str, str]) -> None:
        self._start, self._root, self._airflow, self._environ = start, root, airflow, environ
        self._chain = layout.up_to(start, root)

    @cached_property
    def known_dag_folder(self) -> Path | None:
        """The DAG folder around the start, or else the configured one below it."""
        config = read_config(find_config(self._chain), self._environ)
        folders = (configured_folder(config, "core.dags_folder", home) for home in self._chain)
        configured = next(filter(None, folders), None)
        if configured in self._chain:
            return configured
        if named := [folder for folder in self._chain if layout.is_dag_folder_name(folder)]:
            return named[-1] if named[-1] != self._root else named[max(len(named) - 2, 0)]
        return configured if configured and configured.is_relative_to(self._start) else None

    def dag_folders(self, path: Path) -> list[_DagFolder]:
        known = self.known_dag_folder
        if known in self._chain:
            return [self._open(known).take(path)]
        if not path.is_dir():
            return [self._open(self._implied_folder([SourceFile(path)])).take(path)]
        if known:
            return [self._open(known).take(known)]
        named, loose_files = search(path)
        folders = {folder: self._open(folder).take(folder) for folder in named}
        if not any(folder.sources for folder in folders.values()):
            return [self._open(path).take(path)]
        for source in map(SourceFile, sorted(loose_files)):
            if source.makes_dag:
                home = source.path.parent
                folders[home] = (folders.get(home) or self._open(home)).take(source.path)
        return [folder for folder in folders.values() if folder.sources]

    def _implied_folder(self, sources: list[SourceFile]) -> Path:
        """For a file in no known DAG folder: the package that it imports itself from, or else its own folder."""
        imports = [name for source in sources for name in source.imports]
        return self._root if layout.imported_by_name(self._root, imports) else self._start

    def _open(self, dag_folder: Path) -> _DagFolder:
        return _DagFolder(dag_folder, self._root, self._airflow, self._environ)
