"""Runs the chosen rules over pipelines."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from dagtui.model.findings import CheckSettings, Finding
from dagtui.model.pipeline import Pipeline
from dagtui.model.scenario import Scenario

if TYPE_CHECKING:
    from dagtui.client.simulator import Simulator

DEFAULT_SETTINGS = CheckSettings()


def check(
    simulator: "Simulator",
    pipelines: Iterable[Pipeline],
    scenario: Scenario,
    settings: CheckSettings = DEFAULT_SETTINGS,
    *,
    others: Iterable[Pipeline] = (),
) -> Iterator[Finding]:
    """The findings of each pipeline in turn, apart from those silenced on their line.

    `others` are not checked, but a sensor in `pipelines` may wait for one of them. This makes many requests, so a
    screen gives it a Simulator of its own; `simulator.cancel()` ends it with Cancelled. A pipeline that cannot be
    simulated raises DagtuiError.
    """
    raise NotImplementedError
