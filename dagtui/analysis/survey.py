"""The runs of one pipeline that the rules look at. Each kind is simulated when a rule first asks for it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from dagtui.analysis import windows
from dagtui.analysis.bench import Bench
from dagtui.analysis.graph import Graph, first_choices, following
from dagtui.analysis.picks import Unsure, find_unsure, try_picks
from dagtui.analysis.sighting import Sighting, plan, sight
from dagtui.model.doubts import DoubtKind
from dagtui.model.errors import UsageError
from dagtui.model.history import History
from dagtui.model.instant import to_instant
from dagtui.model.pipeline import Pipeline, Task
from dagtui.model.reasons import Cause
from dagtui.model.scenario import Choice, Forced, ManualRun, Scenario
from dagtui.model.states import Outcome, RunState, State

_MOST_PICKS = 200
_MOST_EXPLAINED = 3


class Survey:
    def __init__(self, bench: Bench, pipeline: Pipeline) -> None:
        if bench.scenario.trigger_rules:  # a history has the pipeline with these changes made
            pipeline = plan(
                bench.simulator, pipeline, replace(windows.only_schedule(bench.scenario), last_runs=0)
            ).pipeline
        self.bench, self.pipeline = bench, pipeline
        self.graph = Graph(pipeline)

    @cached_property
    def scenario(self) -> Scenario:
        """The user's, with an outcome forced for each task that overruns its budget: each call costs seconds."""
        scenario, probe = self.bench.scenario, self._probe
        if not probe:
            return scenario
        assumed = (task for task in self.pipeline.tasks if task.code and probe.cell(task.task_id).assumed)
        slow = (task for task in assumed if any(d.kind is DoubtKind.BUDGET for d in probe.doubts_of(task.task_id)))
        forced = (
            following(task, task.downstream) if task.kind.decides else Forced(task.task_id, Choice.SUCCESS)
            for task in slow
        )
        return replace(scenario, forced=(*forced, *scenario.forced))

    @cached_property
    def _probe(self) -> Sighting | None:
        """One run, to see what runs cost."""
        if not any(task.code for task in self.pipeline.tasks):
            return None
        alone = replace(windows.only_schedule(self.bench.scenario), last_runs=0, manual_runs=(ManualRun(),))
        return next(iter(self.sight(alone)), None)

    @cached_property
    def _most_runs(self) -> int:
        return windows.affordable_runs(self.pipeline, self._probe.outcome if self._probe else None)

    def plan(self, scenario: Scenario) -> History:
        return plan(self.bench.simulator, self.pipeline, scenario)

    def sight(self, scenario: Scenario) -> list[Sighting]:
        return sight(self.bench.simulator, self.pipeline, scenario)

    def triggered(self, run: ManualRun) -> list[Sighting]:
        """The run with no scheduled run in its way, or nothing if this Airflow would refuse it."""
        try:
            return self.sight(replace(windows.only_schedule(self.scenario), last_runs=0, manual_runs=(run,)))
        except UsageError:
            return []

    @cached_property
    def scheduled(self) -> list[Sighting]:
        """Runs that the scheduler makes by itself, and those that the scenario asks for."""
        most_runs = self._most_runs
        coming = self.plan(replace(windows.only_schedule(self.scenario), last_runs=1, next_runs=most_runs))
        sightings = self.sight(windows.around_now(self.scenario, coming, most_runs))
        if sightings:
            for window in windows.awkward_windows(self.scenario, sightings[0].history, most_runs):
                sightings += self.sight(window)
        return _distinct(sightings)

    @cached_property
    def manual(self) -> list[Sighting]:
        """A run that is triggered now and, if there is no schedule to bring them, runs for the awkward days."""
        manual_runs = [ManualRun()]
        if not self.pipeline.schedule.makes_runs:
            manual_runs += map(ManualRun, windows.awkward_days(to_instant(self.bench.now))[: self._most_runs // 2])
        return _distinct(seen for run in manual_runs for seen in self.triggered(run))

    @cached_property
    def picked(self) -> list[Sighting]:
        return _distinct(islice(try_picks(self.graph, self.unsure), _MOST_PICKS))

    @cached_property
    def sightings(self) -> list[Sighting]:
        """One run for each distinct outcome, the likeliest first."""
        return _distinct([*self.scheduled, *self.manual, *self.picked])

    @cached_property
    def unsure(self) -> Unsure:
        return find_unsure(self.graph, [*self.scheduled, *self.manual])

    def where(self, task_id: str, *states: State) -> Iterator[Sighting]:
        return (seen for seen in self.sightings if seen.has(task_id, *states))

    def ever_ran(self, task_id: str) -> bool:
        return any(self.where(task_id, State.SUCCESS, State.FAILED))

    def settled(self, seen: Sighting) -> Sighting:
        """The run, with a first choice made for each decision that leaves its state open."""
        if seen.outcome.state is not RunState.UNDECIDED:
            return seen
        made = {forced.task_id for forced in seen.scenario.forced}
        return seen.what_if(*first_choices(task for task in self.unsure if task.task_id not in made))

    @cached_property
    def closings(self) -> list[tuple[Task, Sighting]]:
        """For each gate that is reached, a run in which it closes: a real one, if we have seen one."""
        return [(gate, closed) for gate in self.graph.gates if (closed := self._closing(gate))]

    def _closing(self, gate: Task) -> Sighting | None:
        passed = list(self.where(gate.task_id, State.SUCCESS))
        likely = (seen for seen in passed if any(seen.has(child, State.SKIPPED) for child in gate.downstream))
        for seen in islice(likely, _MOST_EXPLAINED):
            if all(one.reason.cause in (Cause.GATE_CLOSED, Cause.NOT_LATEST) for one in seen.instances(gate.task_id)):
                return seen
        return passed[0].what_if(following(gate, ())) if passed else None


def _distinct(sightings: Iterable[Sighting]) -> list[Sighting]:
    first: dict[Outcome, Sighting] = {}
    for seen in sightings:
        first.setdefault(seen.outcome, seen)
    return list(first.values())
