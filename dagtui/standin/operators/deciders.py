"""Operators that skip other tasks: branches, short circuits and latest-only gates."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable
from typing import Any

from dagtui.model.instant import Instant, to_datetime
from dagtui.model.pipeline import TaskKind
from dagtui.model.reasons import Cause
from dagtui.model.states import RunType
from dagtui.model.timeline import Run
from dagtui.simulation.execution.choices import WrongBranch
from dagtui.simulation.execution.signals import AirflowException
from dagtui.simulation.execution.task_instance import TaskInstance
from dagtui.simulation.execution.unknowns import needed
from dagtui.simulation.schedule.asking import next_run
from dagtui.simulation.schedule.calendar import Calendar
from dagtui.simulation.schedule.moments import moment
from dagtui.simulation.schedule.timetable import TimeRestriction
from dagtui.simulation.usercode.clock import clock
from dagtui.standin.dates import WeekDay, coerce_datetime
from dagtui.standin.logs import LoggingMixin
from dagtui.standin.operators.base import BaseOperator
from dagtui.standin.operators.python import ExternalPythonOperator, PythonOperator, PythonVirtualenvOperator


def _executing() -> TaskInstance:
    return TaskInstance.executing[0]._ti  # type: ignore[no-any-return]


def _ids(chosen: Any) -> list[str]:
    ids = (
        [] if chosen is None else [chosen] if isinstance(chosen, str) or not isinstance(chosen, Iterable) else [*chosen]
    )
    if not all(isinstance(task_id, str) for task_id in needed(ids)):
        raise WrongBranch("a branch has to return a task id, a list of them, or None")
    return ids


class SkipMixin(LoggingMixin):
    def skip(self, *args: Any, tasks: Any = None, **_: Any) -> None:
        """`skip(dag_run, execution_date, tasks)` in Airflow 2, and `skip(ti, tasks)` in 3."""
        if tasks is None:
            tasks = next(arg for arg in reversed(args) if not isinstance(arg, int))
        ti = _executing()
        task_ids = {task.task_id for task in tasks if isinstance(task, BaseOperator)}
        ti._verdict = Cause.GATE_CLOSED, {"returned": f"skip({', '.join(sorted(task_ids))})"}
        ti._skip(ti._order_with(task_ids))

    @staticmethod
    def skip_all_except(ti: TaskInstance, branch_task_ids: Any) -> None:
        ti._verdict = Cause.CHOSE, {"returned": branch_task_ids}
        task_ids = _ids(branch_task_ids)
        order = ti._job.choices.follow(task_ids)
        ti._verdict = Cause.CHOSE, {"chosen": ", ".join(task_ids)}
        ti._skip(order)


class BranchMixIn(SkipMixin):
    def do_branch(self, context: Any, branches_to_execute: Any) -> Any:
        """A group's id stands for its first tasks."""
        ti = context["ti"]
        ti._verdict = Cause.CHOSE, {"returned": branches_to_execute}
        groups, chosen = ti.task.dag.task_group_dict, _ids(branches_to_execute)
        if groups.keys().isdisjoint(chosen):
            self.skip_all_except(ti, chosen)
        else:
            starts = [[root.task_id for root in groups[each].roots] if each in groups else [each] for each in chosen]
            self.skip_all_except(ti, [task_id for task_ids in starts for task_id in task_ids])
        return branches_to_execute


class BaseBranchOperator(BaseOperator, BranchMixIn):
    def choose_branch(self, context: Any) -> Any:
        raise NotImplementedError(f"{self.task_type} has no choose_branch method")

    def execute(self, context: Any) -> Any:
        return self.do_branch(context, self.choose_branch(context))


class BranchPythonOperator(BaseBranchOperator, PythonOperator):
    def choose_branch(self, context: Any) -> Any:
        return self._call(context)


class BranchPythonVirtualenvOperator(BranchPythonOperator, PythonVirtualenvOperator):
    pass


class BranchExternalPythonOperator(BranchPythonOperator, ExternalPythonOperator):
    pass


class ShortCircuitOperator(PythonOperator, SkipMixin):
    ignore_downstream_trigger_rules = True

    def __init__(self, *, ignore_downstream_trigger_rules: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules

    def execute(self, context: Any) -> Any:
        condition = self._call(context)
        ti = context["ti"]
        if condition:
            ti._verdict = Cause.GATE_OPEN, {"returned": condition}
        else:
            ti._verdict = Cause.GATE_CLOSED, {"returned": condition}
            ti._skip(ti._job.choices.closed)
        return condition


def _interval(run: Run) -> tuple[Instant, Instant]:
    return (run.due, run.due) if run.start is None or run.end is None else (run.start, run.end)


class LatestOnlyOperator(BaseBranchOperator):
    """The standard provider's, and Airflow 3's only one: a run is the latest until the next one's interval ends."""

    _kind = TaskKind.LATEST_ONLY

    def execute(self, context: Any) -> Any:
        ti = context["ti"]
        chosen = self.choose_branch(context)
        ti._skip(ti._job.choices.follow(_ids(chosen)))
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


class _BranchByTime(BaseBranchOperator):
    def __init__(
        self,
        *,
        follow_task_ids_if_true: Any,
        follow_task_ids_if_false: Any,
        use_task_logical_date: bool = False,
        use_task_execution_day: bool = False,
        use_task_execution_date: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.follow_task_ids_if_true = follow_task_ids_if_true
        self.follow_task_ids_if_false = follow_task_ids_if_false
        self.use_task_logical_date = use_task_logical_date or use_task_execution_day or use_task_execution_date

    def choose_branch(self, context: Any) -> Any:
        when = to_datetime(context["ti"]._run.key if self.use_task_logical_date else clock.now)
        return self.follow_task_ids_if_true if self._holds(when) else self.follow_task_ids_if_false

    def _holds(self, when: dt.datetime) -> bool:
        raise NotImplementedError


class BranchDayOfWeekOperator(_BranchByTime):
    def __init__(self, *, week_day: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.week_day = week_day
        self._days = WeekDay.validate_week_day(week_day)

    def _holds(self, when: dt.datetime) -> bool:
        return (when if self.use_task_logical_date else when.astimezone(self.dag.timezone)).isoweekday() in self._days


class BranchDateTimeOperator(_BranchByTime):
    def __init__(self, *, target_lower: Any, target_upper: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if target_lower is None and target_upper is None:
            raise AirflowException("give target_lower, target_upper or both")
        self.target_lower, self.target_upper = target_lower, target_upper

    def _holds(self, when: dt.datetime) -> bool:
        targets = needed([self.target_lower, self.target_upper])
        lower, upper = (dt.datetime.combine(when, each) if isinstance(each, dt.time) else each for each in targets)
        if lower and upper and any(isinstance(each, dt.time) for each in targets) and upper < lower:
            upper += dt.timedelta(days=1)
        lower, upper = (coerce_datetime(each, self.dag.timezone) for each in (lower, upper))
        return (lower is None or lower <= when) and (upper is None or when <= upper)
