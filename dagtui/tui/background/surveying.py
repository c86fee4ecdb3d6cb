"""Lists the rest of the project, and looks for mistakes. It has a worker of its own, to hold up no what-if."""

from functools import partial

from dagtui.client.simulator import Simulator
from dagtui.model.errors import DagtuiError
from dagtui.model.findings import Finding
from dagtui.model.instant import to_datetime
from dagtui.model.pipeline import Pipeline
from dagtui.model.scenario import Scenario
from dagtui.tui.background.lanes import Deliver, Handover, Lane
from dagtui.tui.background.opening import what_a_load_sees
from dagtui.tui.state.session import Session


class Surveying:
    def __init__(self, session: Session, handover: Handover) -> None:
        self._session = session
        self._simulator: Simulator | None = None
        self._lane = Lane(handover, session.changed, lambda: self._simulator.cancel() if self._simulator else None)
        self._listed_for: object = None
        self._checked_for: object = None
        self._listing = False

    def close(self) -> None:
        if self._simulator:
            self._simulator.close()

    def sync(self) -> None:
        session = self._session
        check = (session.target, session.files_version, session.scenario)
        if check != self._checked_for and (session.view.tab == "Findings" or self._checked_for is None):
            session.findings = None
        elif check != self._checked_for and not self._listing:
            self._lane.stop()
            session.findings = self._checked_for = None
        unloaded = [path for path in session.catalog.unloaded if path != session.target.file]
        listing = (session.files_version, what_a_load_sees(session.scenario), session.catalog.project)
        if session.busy and session.history is None:
            return
        if unloaded and listing != self._listed_for:
            self._listed_for, self._listing, self._checked_for = listing, True, None
            self._lane.start(partial(self._list, self._started(), session.scenario, unloaded), self._listed)
        elif session.view.tab == "Findings" and check != self._checked_for and not (self._listing or session.busy):
            self._start_check(check)

    def _start_check(self, check: object) -> None:
        from msgspec.structs import replace

        session = self._session
        if session.history is not None:
            self._checked_for = check
            scenario = replace(session.scenario, now=session.scenario.now or to_datetime(session.history.now))
            job = partial(self._check, self._started(), session.history.pipeline, scenario, session.catalog.pipelines)
            self._lane.start(job, self._checked)

    def _started(self) -> Simulator:
        self._simulator = self._simulator or Simulator(self._session.setup.path, self._session.setup.trust)
        return self._simulator

    def _list(self, simulator: Simulator, scenario: Scenario, paths: list[str], deliver: Deliver) -> None:
        for loaded in simulator.load(scenario, paths):
            deliver(partial(self._session.catalog.add, loaded))
        deliver(self._listed)

    def _listed(self, error: DagtuiError | None = None) -> None:
        self._listing = False
        if error:
            self._session.message = str(error)

    def _check(
        self, simulator: Simulator, pipeline: Pipeline, scenario: Scenario, others: list[Pipeline], deliver: Deliver
    ) -> None:
        from dagtui.analysis.checking import check
        from dagtui.analysis.settings import read_settings

        for _ in simulator.load(scenario, [pipeline.file]):  # this worker may hold the file as it once was
            pass
        settings = read_settings(self._session.setup.scenario_file)
        deliver(partial(self._checked, list(check(simulator, [pipeline], scenario, settings, others=others))))

    def _checked(self, findings: list[Finding] | DagtuiError) -> None:
        self._session.findings = findings
