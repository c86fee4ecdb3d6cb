"""The two `LatestOnlyOperator` classes."""

from __future__ import annotations

from typing import Any

from dagtui.model.instant import Instant
from dagtui.model.pipeline import TaskKind
from dagtui.model.reasons import Cause
from dagtui.model.states import RunType
from dagtui.model.timeline import Run
from dagtui.simulation.schedule.asking import next_run
from dagtui.simulation.schedule.calendar import Calendar
from dagtui.simulation.schedule.moments import moment
from dagtui.simulation.schedule.timetable import TimeRestriction
from dagtui.simulation.usercode.clock import clock
from dagtui.standin.operators.deciders import BaseBranchOperator, chosen_ids


def _interval(run: Run) -> tuple[Instant, Instant]:
    return (run.due, run.due) if run.start is None or run.end is None else (run.start, run.end)


class LatestOnlyOperator(BaseBranchOperator):
    """The standard provider's, and Airflow 3's only one: a run is the latest until the next one's interval ends."""

    _kind = TaskKind.LATEST_ONLY

    def execute(self, context: Any) -> Any:
        ti = context["ti"]
        chosen = self.choose_branch(context)
        ti._skip(ti._job.choices.follow(chosen_ids(chosen)))
        return chosen

    def choose_branch(self, context: Any) -> list[str]:
        ti = context["ti"]
        run = ti._run.run
        ti._verdict = Cause.LATEST, {}
        if run.run_type is RunType.MANUAL:
            ti._verdict = Cause.LATEST_BYPASSED, {"run_type": run.run_type.value}
        elif (window := self._window(ti._run.runner.calendar, run)) and not window[0] < clock.now <= window[1]:
            ti._verdict = Cause.NOT_LATEST, {"now": clock.now, "left": window[0], "right": window[1]}
            return []
        return sorted(self.downstream_task_ids)

    def _window(self, calendar: Calendar, run: Run) -> tuple[Instant, Instant] | None:
        """When the run counts as the latest. None if no run follows it."""
        start, end = _interval(run)
        overlapping, following = (
            next_run(calendar.timetable, run, TimeRestriction(earliest, latest, catchup=True), clock.now)
            for earliest, latest in ((None, moment(end - 1)), (moment(end), None))
        )
        return following and (_interval(overlapping)[1] if overlapping else start, _interval(following)[1])


class CoreLatestOnlyOperator(LatestOnlyOperator):
    """Airflow 2's own: a run is the latest during the next one's interval, which under a trigger timetable is never."""

    custom_operator_name = "LatestOnlyOperator"

    def _window(self, calendar: Calendar, run: Run) -> tuple[Instant, Instant] | None:
        following = calendar.after(run, clock.now, restricted=False)
        return following and _interval(following)
