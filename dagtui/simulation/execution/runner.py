"""Plays one run: follows the scheduler's path, and executes what it asks for."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from dagtui.model.doubts import DoubtKind
from dagtui.model.instant import SECOND, Instant, to_instant
from dagtui.model.scenario import Forced, Scenario
from dagtui.model.states import Cell, Outcome, RunState, State
from dagtui.simulation.blueprint import Blueprint
from dagtui.simulation.execution.forks import Forks
from dagtui.simulation.execution.job import Job
from dagtui.simulation.execution.ledger import Ledger
from dagtui.simulation.execution.live_run import LiveRun
from dagtui.simulation.execution.openings import Openings
from dagtui.simulation.execution.stores import RunVariables
from dagtui.simulation.execution.unknowns import inert
from dagtui.simulation.execution.waits import resume
from dagtui.simulation.params import ParamValidationError, check_at_trigger, resolve_params
from dagtui.simulation.scheduler.graph import Graph
from dagtui.simulation.scheduler.paths import Paths
from dagtui.simulation.scheduler.requests import Execute, Length, Measure, Request
from dagtui.simulation.usercode.clock import clock
from dagtui.simulation.usercode.frames import user_files
from dagtui.simulation.usercode.watch import watch
from dagtui.simulation.what_ifs import manual_runs

if TYPE_CHECKING:
    from dagtui.simulation.execution.trace import Trace
    from dagtui.simulation.schedule.calendar import Calendar


_SETS_VARIABLE = re.compile(rb"Variable\s*\.\s*(set|update|delete)|\bVariable\s+as\b|=\s*Variable\s*$", re.MULTILINE)


class Runner:
    current: LiveRun

    def __init__(self, blueprint: Blueprint, scenario: Scenario, ledger: Ledger) -> None:
        assert scenario.now
        self.blueprint: Blueprint = blueprint
        self.profile = blueprint.profile
        self.calendar: Calendar = blueprint.calendar
        self.dag_id: str = blueprint.pipeline.dag_id
        self.now = to_instant(scenario.now)
        self.ledger = ledger
        self.catches_up = blueprint.pipeline.schedule.catchup
        self.graph = graph = Graph(blueprint.nodes)
        self.take_on(scenario)
        self.may_set_variables = any(map(_SETS_VARIABLE.search, user_files.values()))
        self.jobs = [Job(self, row) for row in range(len(graph.nodes))]
        inert_rows = {job.row for job in self.jobs if job.perform is None}
        self.paths = Paths[LiveRun](blueprint, graph, inert_rows, self._action_for)
        self.openings = Openings(graph, ledger, self.profile, catches_up=self.catches_up)
        self._forks = Forks(graph)
        self._variables = RunVariables(self, watch.variables)
        self._plain_refusal = self._refusal({})
        self._refused = Outcome(RunState.FAILED, (Cell(State.NONE),) * len(graph.nodes))

    def take_on(self, scenario: Scenario) -> None:
        """The parts of a scenario that can differ from run to run."""
        self.scenario = scenario
        self.confs = {key: conf for key, (_, conf) in manual_runs(scenario, self.blueprint).items() if conf}
        self._forced_always = self._forced_in(None)
        runs = {forced.run for forced in scenario.forced if forced.run}
        self._forced = {to_instant(run): self._forced_always | self._forced_in(run) for run in runs}

    def _forced_in(self, run: datetime | None) -> dict[int, Forced]:
        return {
            self.graph.rows[forced.task_id]: forced
            for forced in self.scenario.forced
            if forced.run == run and forced.dag_id in (None, self.dag_id) and forced.task_id in self.graph.rows
        }

    def params(self, of_task: Any, conf: dict[str, Any]) -> dict[str, Any]:
        return resolve_params(self.blueprint.dag.params, of_task, conf, self.scenario.params)

    def refusal(self, key: Instant) -> str | None:
        """Why Airflow would not create this run."""
        return self._refusal(self.confs[key]) if key in self.confs else self._plain_refusal

    def _refusal(self, conf: dict[str, Any]) -> str | None:
        try:
            check_at_trigger(self.blueprint.dag.params, self.scenario.params | conf)
        except ParamValidationError as error:
            return str(error)
        return None

    def is_ahead_of_time(self, run: LiveRun) -> bool:
        """No task starts before the run's logical date, which a person can set in the future."""
        return run.key > run.run.due and run.key > self.now

    def play(self, index: int, trace: Trace | None = None) -> tuple[int, LiveRun]:
        """The run's outcome id, and the run as it went with each undecided task's first option."""
        watch.variables = self._variables
        run = LiveRun(self, index, self.ledger.timeline[index])
        if (self.confs or self._plain_refusal) and self.refusal(run.key):
            return self.ledger.outcome_id(self._refused), run
        if self.is_ahead_of_time(run):
            return self.ledger.outcome_id(Outcome(RunState.RUNNING, self._refused.cells)), run
        step = self._follow(run, trace).step
        if run.undecided:
            return self._play_each_pick(run), run
        if step.outcome_id is None:
            step.outcome_id = self.ledger.outcome_id(step.outcome)
        return step.outcome_id, run

    def _follow(self, run: LiveRun, trace: Trace | None = None) -> LiveRun:
        self.current = run
        if trace:
            run.trace = trace
        if self._forced or self._forced_always:
            run.forced = self._forced.get(run.key, self._forced_always)
        due, timeout = run.run.due, self.blueprint.run_timeout
        clock.now = (due if due > self.now else self.now) + SECOND
        clock.deadline = None if timeout is None else clock.now + timeout
        paths = self.paths
        run.step = step = paths.first_step(self.openings.of(run.index, run.run, run.forced))
        while action := step.action:
            answer = action(run)
            run.step = step = step.next.get(answer) or paths.new_step(step, answer)
        return run

    def _play_each_pick(self, first: LiveRun) -> int:
        def play(picks: dict[int, int]) -> LiveRun:
            run = LiveRun(self, first.index, first.run)
            run.picks, run.open_questions = picks, first.open_questions
            return self._follow(run)

        outcome, runs = self._forks.explore(first, play)
        for key in {key for run in runs for key in run.variables}:
            values = [run.variables.get(key) for run in runs]
            if not all(type(value) is str and value == values[0] for value in values):
                first.variables = first.variables | {key: inert(DoubtKind.VARIABLE, key)}
        first.undecided = {row: count for run in runs for row, count in run.undecided.items()}
        return self.ledger.outcome_id(outcome)

    def _action_for(self, request: Request) -> Callable[[LiveRun], Hashable]:
        if isinstance(request, Execute):
            return partial(self.jobs[request.row].execute, request.index)
        if isinstance(request, Measure):
            return partial(self._measure, request.row)
        return partial(resume, request)

    def _measure(self, row: int, run: LiveRun) -> Length:
        count, assumed = 1, False
        for expansion in self.graph.nodes[row].expansions:
            if (length := expansion.length(run)) is None:
                return Length(None)
            count *= length
            assumed = assumed or expansion.is_unknown(run)
        return Length(count, assumed)
