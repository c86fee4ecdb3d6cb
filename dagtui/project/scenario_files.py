"""Scenario files: `dagtui.toml`, `[tool.dagtui]` in `pyproject.toml`, or any TOML file named with `--scenario`."""

from collections.abc import Callable, Collection
from pathlib import Path

from dagtui.model.findings import CheckSettings
from dagtui.model.scenario import Scenario
from dagtui.project import layout
from dagtui.project.discovery import locate
from dagtui.project.texts import skim

SCENARIO_FILE = "dagtui.toml"


def find_scenario(path: Path) -> Path | None:
    """The nearest scenario file, from `path` up to its repository's root."""
    for folder in _folders_above(path):
        if (folder / SCENARIO_FILE).is_file():
            return folder / SCENARIO_FILE
        if "[tool.dagtui" in skim(folder / "pyproject.toml"):
            return folder / "pyproject.toml"
    return None


def place_for_scenario(path: Path) -> Path:
    """Where to save, so that `find_scenario` finds it. The samples' scenario goes in the current folder."""
    root = _folders_above(path)[-1]
    return find_scenario(path) or (Path.cwd() if layout.is_samples(root) else root) / SCENARIO_FILE


def read_scenario(
    file: Path,
    shell_names: Collection[str] = (),
    warn: Callable[[str], None] = lambda message: None,
    *,
    for_visitors: bool = False,
) -> Scenario:
    """Raises UsageError with the file, the line and the cause.

    The file may take values from the shell's variables in `shell_names` and, unless it is for visitors, from
    `DAGTUI_*` and `AIRFLOW_VAR_*`. `warn` hears of each value that it asks for and does not get.
    """
    from dagtui.project import scenario_reading, settings
    from dagtui.project.scenario_values import OPEN_PREFIXES, Shell

    return scenario_reading.read(settings.load(file), Shell(shell_names, warn, () if for_visitors else OPEN_PREFIXES))


def read_check_settings(file: Path) -> CheckSettings:
    """The `[check]` table."""
    from dagtui.project import scenario_reading, settings

    return scenario_reading.read_check(settings.load(file).table("check"))


def save_scenario(file: Path, scenario: Scenario) -> list[str]:
    """Saves at one stroke, and keeps comments and unrelated tables. Raises UsageError, and then changes nothing.

    Returns the environment variables that now stand for secrets: the user must set them to get the values back.
    """
    from dagtui.project.scenario_saving import save

    return save(file, scenario)


def _folders_above(path: Path) -> list[Path]:
    path = locate(path)
    folder = path if path.is_dir() else path.parent
    return layout.up_to(folder, layout.find_root(folder))
