"""Plays a pipeline's whole history, and hands it out in batches."""

from array import array
from collections.abc import Iterator

from dagtui.model.history import PENDING
from dagtui.model.instant import Instant, to_instant
from dagtui.model.reasons import RunDetail
from dagtui.model.scenario import Scenario
from dagtui.model.states import RunState, RunType
from dagtui.model.timeline import RUN_TYPES, Run
from dagtui.model.updates import Finished, Halt, Planned, Played, Update
from dagtui.simulation.blueprint import Blueprint
from dagtui.simulation.execution.ledger import Ledger
from dagtui.simulation.execution.runner import Runner
from dagtui.simulation.halts import Halts
from dagtui.simulation.usercode.clock import clock, real_seconds
from dagtui.simulation.usercode.world import world
from dagtui.simulation.what_ifs import adjusted, run_changes

_SCHEDULED = RUN_TYPES.index(RunType.SCHEDULED)
_BATCH_SECONDS = 0.04
_PLANNED_BATCH = 16_384
_RUNS_IN_VIEW = 150  # on each side of the focus


class Player:
    def __init__(self, blueprint: Blueprint, scenario: Scenario) -> None:
        assert scenario.now
        self._blueprint = blueprint = adjusted(blueprint, scenario)
        self._scenario = scenario
        clock.now = to_instant(scenario.now)
        self.pipeline = blueprint.pipeline
        self._timeline = blueprint.calendar.plan(scenario, self.pipeline.dag_id)
        self._ledger = Ledger(self._timeline)
        self._runner = Runner(blueprint, scenario, self._ledger)
        self._halts = Halts(blueprint)
        self._halt: Halt | None = None
        self._outcomes_sent = 0
        self._finished = False

    def play(self, focus: Instant | None = None) -> Iterator[Update]:
        """The runs around `focus` come first, if they turn out not to depend on earlier ones."""
        for start in range(0, len(self._timeline), _PLANNED_BATCH):
            yield self._planned(start, start, min(start + _PLANNED_BATCH, len(self._timeline)))
        if focus is not None and not (self._runner.openings.depend_on_past or self._halts.links_runs):
            yield from self._play_ahead(self._timeline.first_from(focus))
        played = 0
        while played < len(self._timeline):
            start, played = played, self._play_batch(played)
            yield self._played(start, self._ledger.outcome_ids[start:played])
            if self._halts.halt and not self._halt:
                yield from self._drop_scheduled_runs(played)
        self._finished = True
        yield self._finish()

    def explain(self, index: int) -> RunDetail:
        from dagtui.simulation.explaining import Explanation

        return Explanation(self._runner, index).detail()

    def revise(self, scenario: Scenario) -> list[Update] | None:
        """Play again just the runs that a new scenario changes. None if others could change too."""
        if not self._finished or self._ledger.consulted or self._halts.links_runs:
            return None
        changes = run_changes(self._scenario, scenario, self._blueprint)
        if changes is None:
            return None
        self._finished, self._scenario = False, scenario
        self._runner.take_on(scenario)
        updates: list[Update] = []
        for key, manual in changes.manual_runs.items():
            if (planned := self._place(key, manual)) is None:
                return None
            updates.append(planned)
        for key in changes.forced_runs | changes.manual_runs.keys():
            if (index := self._timeline.find(key)) is not None:
                self._ledger.outcome_ids[index], _ = self._runner.play(index)
                updates.append(self._played(index, self._ledger.outcome_ids[index : index + 1]))
                if self._ledger.consulted or self._ledger.outcome(index).state is RunState.RUNNING:
                    return None
        self._finished = True
        return [*updates, self._finish()]

    def _place(self, key: Instant, manual: Run | None) -> Planned | None:
        """Put a manual run in the timeline, or take it out."""
        timeline = self._timeline
        index = timeline.find(key)
        start, stop = (timeline.past, timeline.past) if index is None else (index, index + 1)
        run = manual or self._blueprint.calendar.run_at(self._scenario, self.pipeline.dag_id, key)
        if start in timeline.added and run and run.run_type is RunType.SCHEDULED:
            run = None  # it is outside the window, or the manual run would have stood in its place
        elif run is None and start not in timeline.added:
            return None
        runs = [run] if run else []
        timeline.replace(start, stop, runs)
        timeline.added = range(timeline.added.start, timeline.past + len(runs) - (stop - start))
        self._ledger.outcome_ids[start:stop] = array("i", [PENDING]) * len(runs)
        return self._planned(start, stop, start + len(runs))

    def _play_batch(self, start: int) -> int:
        ledger, play, halts = self._ledger, self._runner.play, self._halts
        outcome_ids, stop_at = ledger.outcome_ids, real_seconds() + _BATCH_SECONDS
        for index in range(start, len(self._timeline)):
            outcome_ids[index], run = play(index)
            if ledger.consulted:
                if ledger.lacks_xcoms:
                    self._play_again_keeping_xcoms(index)
                else:
                    ledger.record(index, run.xcoms, run.variables)
            if halts.stops_after(ledger.outcomes[outcome_ids[index]]) or real_seconds() > stop_at:
                return index + 1
        return len(self._timeline)

    def _play_again_keeping_xcoms(self, last: int) -> None:
        self._ledger.keep_xcoms()
        for index in range(last + 1):
            self._ledger.outcome_ids[index], run = self._runner.play(index)
            self._ledger.record(index, run.xcoms, run.variables)

    def _play_ahead(self, focus: int) -> Iterator[Played]:
        """Outward from the focus, so that slow tasks still fill the view first."""
        count = len(self._timeline)
        focus, width = min(focus, count), 10
        before = after = focus
        while width <= _RUNS_IN_VIEW * 2 and before > 0:
            for start, stop in ((max(focus - width, 0), before), (after, min(focus + width, count))):
                outcome_ids = array("i", [self._runner.play(index)[0] for index in range(start, stop)])
                if self._ledger.consulted:
                    return
                if outcome_ids and start > 0:
                    yield self._played(start, outcome_ids)
            before, after, width = max(focus - width, 0), min(focus + width, count), width * 4

    def _drop_scheduled_runs(self, start: int) -> Iterator[Planned]:
        """The scheduler makes no more runs, but a person still can."""
        self._halt, timeline = self._halts.halt, self._timeline
        others = [timeline[i] for i in range(start, len(timeline)) if timeline.types[i] != _SCHEDULED]
        count = len(timeline)
        timeline.replace(start, count, others)
        self._ledger.outcome_ids[start:] = array("i", [PENDING]) * len(others)
        if others or start <= timeline.added.stop:
            timeline.added = range(min(start, timeline.added.start), len(timeline))
        yield self._planned(start, count, len(timeline))

    def _planned(self, start: int, old_stop: int, stop: int) -> Planned:
        timeline = self._timeline
        columns = tuple(column[start:stop].tobytes() for column in timeline.columns)
        added = timeline.added.start, timeline.added.stop
        return Planned(start, old_stop, bytes(timeline.types[start:stop]), columns, added)

    def _played(self, start: int, outcome_ids: "array[int]") -> Played:
        sent, self._outcomes_sent = self._outcomes_sent, len(self._ledger.outcomes)
        return Played(start, outcome_ids.tobytes(), tuple(self._ledger.outcomes[sent:]))

    def _finish(self) -> Finished:
        return Finished(len(self._timeline), self._halt, world.inputs())
