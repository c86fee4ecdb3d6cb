"""What a rule reports. `checking` makes it into a `Finding`."""

from dataclasses import dataclass

from dagtui.analysis.sighting import Sighting
from dagtui.model.doubts import Doubt, Source
from dagtui.model.pipeline import Task
from dagtui.model.scenario import Scenario
from dagtui.model.timeline import Run


@dataclass(frozen=True)
class Planned:
    """A run that shows the mistake by existing, or a scenario that shows it by having no such run."""

    scenario: Scenario
    run: Run | None


@dataclass(frozen=True)
class Problem:
    message: str
    fix: str
    shown_by: Sighting | Planned
    task: Task | None = None
    source: Source | None = None  # by default the task's, or else the DAG's
    doubts: tuple[Doubt, ...] = ()
