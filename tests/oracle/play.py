"""A stand-in for the scheduler's outer loop: one run after another, one task at a time.

Every decision is Airflow's own: its timetables make the runs, `DagRun.update_state` applies the
trigger rules, and its task runner executes the tasks. Task code really runs.
"""

from __future__ import annotations

import json
from datetime import UTC, datetime
from pkgutil import resolve_name

import pendulum
from airflow.models import DagModel, DagRun, TaskInstance, Trigger
from airflow.utils.state import DagRunState, TaskInstanceState
from airflow.utils.types import DagRunType
from cases import Case
from moved_clock import MOMENT, first_event

MOST_RUNS = 500
IDLE_ROUNDS = 3  # in which no state changes, before a run counts as stuck
MOST_MINUTES_WAITED = 600
WAITING = {TaskInstanceState.UP_FOR_RETRY, TaskInstanceState.UP_FOR_RESCHEDULE}


class Player:
    def __init__(self, case: Case, driver, clock) -> None:
        self.case, self.driver, self.clock, self.session = case, driver, clock, driver.session
        self.now = pendulum.parse(case.now)
        self.runs: list[int] = []

    def play(self) -> list[dict]:
        case = self.case
        upcoming = self.play_scheduled(self.driver.next_info(None), self.now)
        if case.backfill:
            self.clock.move_to(self.now.timestamp() + 1)
            for info in self.driver.backfill_infos(*map(pendulum.parse, case.backfill)):
                self.start(DagRunType.BACKFILL_JOB, info.logical_date, info.data_interval, info.run_after)
        if case.manual or case.manual_date:
            date = None if case.manual_date == "none" else pendulum.parse(case.manual_date or case.now)
            self.clock.move_to(self.now.timestamp() + 1)
            interval = date and self.driver.scheduled.timetable.infer_manual_data_interval(run_after=date)
            self.start(DagRunType.MANUAL, date, interval, self.now, case.conf and json.loads(case.conf))
        self.play_scheduled(upcoming, pendulum.parse(case.until or case.now))
        return [self.describe(self.reread(key)) for key in self.runs]

    def play_scheduled(self, info, end):
        """Play the runs that fall due by `end`, and return the first that does not."""
        since = self.case.since and pendulum.parse(self.case.since)
        while info and info.run_after <= end:
            if not self.may_schedule():
                return None
            if not since or info.logical_date >= since:
                self.start(DagRunType.SCHEDULED, info.logical_date, info.data_interval, info.run_after)
            info = self.driver.next_info(info)
        return info

    def may_schedule(self) -> bool:
        dag_id = self.case.dag_id
        stuck = self.session.query(DagRun).filter_by(dag_id=dag_id, state=DagRunState.RUNNING).count()
        paused = self.session.query(DagModel.is_paused).filter_by(dag_id=dag_id).scalar()
        return stuck < self.driver.dag.max_active_runs and not paused

    def start(self, run_type, logical_date, interval, run_after, conf=None) -> None:
        if len(self.runs) >= MOST_RUNS:
            raise ValueError(f"more than {MOST_RUNS} runs")
        self.clock.move_to(max(self.now, run_after).timestamp() + 1)
        self.runs.append(self.driver.create(run_type, logical_date, interval, run_after, conf).id)
        self.finish(self.runs[-1])

    def finish(self, run_key: int) -> None:
        """Schedule and execute a run's tasks until it ends or nothing more can start."""
        idle, minutes, before = 0, 0, None
        while idle < IDLE_ROUNDS and (run := self.reread(run_key)).state == DagRunState.RUNNING:
            self.clock.shift(MOMENT)
            self.schedule(run)
            executed = self.execute_scheduled(run.run_id)
            states = {(ti.task_id, ti.map_index, ti.state) for ti in self.instances(run.run_id)}
            idle, before = 0 if executed or states != before else idle + 1, states
            if idle and minutes < MOST_MINUTES_WAITED and any(state in WAITING for *_, state in states):
                self.clock.shift(60)
                idle, minutes = 0, minutes + 1
            elif idle and (deferred := self.instances(run.run_id, state=TaskInstanceState.DEFERRED)):
                self.fire_trigger(deferred[0].trigger_id)
                idle = 0

    def schedule(self, run: DagRun) -> None:
        """The scheduler's own step is slower, and adds only its checks of these two things."""
        if self.driver.dag.dagrun_timeout or (run.logical_date and run.logical_date > pendulum.now()):
            self.driver.scheduler._schedule_dag_run(run, session=self.session)
        else:
            ready, _ = run.update_state(session=self.session)
            run.schedule_tis(ready, session=self.session)

    def execute_scheduled(self, run_id: str) -> bool:
        executed = False
        while due := self.instances(run_id, state=TaskInstanceState.SCHEDULED):
            self.driver.execute(due[0])
            self.clock.shift(MOMENT)
            executed = True
        return executed

    def fire_trigger(self, trigger_id: int) -> None:
        row = self.session.get(Trigger, trigger_id)
        event = first_event(resolve_name(row.classpath)(**row.kwargs))
        self.forget_rows()
        self.driver.scheduler.check_trigger_timeouts(session=self.session)
        Trigger.submit_event(trigger_id, event, session=self.session)

    def forget_rows(self) -> None:
        """Airflow's task runner closes the shared session, so no row is kept across a task."""
        self.session.commit()
        self.session.expunge_all()

    def reread(self, run_key: int) -> DagRun:
        self.forget_rows()
        run = self.session.get(DagRun, run_key)
        run.dag = self.driver.scheduled
        return run

    def instances(self, run_id: str, **filters) -> list[TaskInstance]:
        self.forget_rows()
        found = self.session.query(TaskInstance).filter_by(dag_id=self.case.dag_id, run_id=run_id, **filters)
        return sorted(found, key=lambda ti: (ti.task_id, ti.map_index))

    def label(self, ti) -> str:
        return ti.task_id + "".join(f"[{index}]" for index in self.driver.indexes(ti) if index >= 0)

    def describe(self, run: DagRun) -> dict:
        return {
            "run_type": DagRunType(run.run_type).value,
            "logical_date": utc(run.logical_date),
            "data_interval_start": utc(run.data_interval_start),
            "data_interval_end": utc(run.data_interval_end),
            "state": DagRunState(run.state).value,
            "states": dict(sorted((self.label(ti), str(ti.state or "none")) for ti in self.instances(run.run_id))),
        }


def utc(moment: datetime | None) -> str | None:
    return moment and datetime.fromtimestamp(moment.timestamp(), UTC).isoformat()
