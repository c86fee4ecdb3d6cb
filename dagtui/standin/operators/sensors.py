"""Sensors, which wait on the simulated clock."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from typing import Any

from dagtui.model.instant import DAY, SECOND, Instant, to_datetime, to_instant, to_span
from dagtui.model.pipeline import TaskKind
from dagtui.model.reasons import Cause
from dagtui.simulation.execution.signals import (
    AirflowException,
    AirflowFailException,
    AirflowRescheduleException,
    AirflowSensorTimeout,
    AirflowSkipException,
    AirflowTaskTimeout,
)
from dagtui.simulation.execution.unknowns import needed
from dagtui.simulation.usercode.clock import clock
from dagtui.simulation.usercode.unknown import first_doubt
from dagtui.simulation.usercode.watch import watch
from dagtui.standin.arguments import as_timedelta, known_or, setting
from dagtui.standin.dates import WeekDay, coerce_datetime, parse
from dagtui.standin.operators.base import BaseOperator
from dagtui.standin.operators.python import PythonOperator


class PokeReturnValue:
    def __init__(self, is_done: bool, xcom_value: Any = None) -> None:
        self.is_done = is_done
        self.xcom_value = xcom_value

    def __bool__(self) -> bool:
        return bool(self.is_done)


def _seconds(value: Any, default: float) -> float:
    return default if value is None or first_doubt(value) else float(as_timedelta(value).total_seconds())


class BaseSensorOperator(BaseOperator):
    _kind = TaskKind.SENSOR

    def __init__(
        self,
        *_: Any,
        poke_interval: Any = None,
        timeout: Any = None,
        soft_fail: bool = False,
        mode: str = "poke",
        exponential_backoff: bool = False,
        max_wait: Any = None,
        silent_fail: bool = False,
        never_fail: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.poke_interval = _seconds(poke_interval, 60)
        self.timeout = _seconds(timeout, setting("sensors.default_timeout", 7 * DAY // SECOND))
        self.max_wait = _seconds(max_wait, self.timeout)
        self.mode = known_or(mode, "poke")
        self.soft_fail, self.silent_fail, self.never_fail = soft_fail, silent_fail, never_fail
        self.exponential_backoff = exponential_backoff
        if self.mode not in ("poke", "reschedule"):
            raise AirflowException(f"a sensor's mode is 'poke' or 'reschedule', not {mode!r}")
        if soft_fail is True and never_fail is True:
            raise ValueError("give soft_fail or never_fail, not both")

    @property
    def reschedule(self) -> bool:
        return self.mode == "reschedule"

    def poke(self, context: Any) -> Any:
        raise AirflowException(f"{self.task_type} has no poke method")

    def execute(self, context: Any) -> Any:
        ti = context["ti"]
        wait = ti._wait if self.reschedule else None
        started = clock.now if wait is None or wait.first_rescheduled is None else wait.first_rescheduled
        pokes = wait.reschedules + 1 if wait else 1
        while not (answer := self._poked(context)):
            if watch.answer_is_unknown or ti._job.answer_is_unknown:
                return None
            left = started + round(self.timeout * SECOND) - clock.now
            if left <= 0:
                ti._verdict = Cause.TIMED_OUT, {"setting": "timeout", "limit": dt.timedelta(seconds=self.timeout)}
                raise (AirflowSkipException if self.soft_fail else AirflowSensorTimeout)("the sensor timed out")
            pause = self._pause(context, pokes, left)
            if self.reschedule:
                raise AirflowRescheduleException(to_datetime(clock.now + pause))
            clock.sleep(pause / SECOND)
            pokes += 1
        return answer.xcom_value if isinstance(answer, PokeReturnValue) else None

    def _poked(self, context: Any) -> Any:
        try:
            return self.poke(context)
        except AirflowSkipException:
            raise
        except (AirflowSensorTimeout, AirflowTaskTimeout, AirflowFailException) as error:
            if self.soft_fail or self.never_fail:
                raise AirflowSkipException(f"soft_fail or never_fail is set: {error}") from error
            raise
        except Exception as error:
            if self.silent_fail:
                return False
            if self.never_fail:
                raise AirflowSkipException(f"never_fail is set: {error}") from error
            raise

    def _pause(self, context: Any, pokes: int, left: int) -> int:
        seconds = self.poke_interval
        if self.exponential_backoff:  # Airflow adds up to as much again, by a hash
            seconds = min(seconds * 2.0 ** min(pokes - 2, 64), self.max_wait, left / SECOND)
        return max(round(seconds * SECOND), SECOND)


class PythonSensor(BaseSensorOperator, PythonOperator):
    def poke(self, context: Any) -> Any:
        return self._call(context)


class _UntilSensor(BaseSensorOperator):
    """Waits for a moment that it can name, so the pokes before it need not be made."""

    _always_defers = False

    def __init__(
        self,
        *,
        deferrable: bool = False,
        start_from_trigger: bool = False,
        end_from_trigger: bool = False,
        trigger_kwargs: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.deferrable = self._always_defers or known_or(deferrable, False)
        if self.deferrable:  # it gives way to other tasks, and wakes on time
            self.mode, self.poke_interval = "reschedule", 1

    def _target(self, context: Any) -> Instant:
        raise NotImplementedError

    def poke(self, context: Any) -> bool:
        return clock.now >= self._target(context)

    def _pause(self, context: Any, pokes: int, left: int) -> int:
        interval = super()._pause(context, pokes, left)
        if self.exponential_backoff or self._is_users_class:
            return interval
        return max(-(-min(self._target(context) - clock.now, left) // interval), 1) * interval


class TimeSensor(_UntilSensor):
    def __init__(self, *, target_time: dt.time, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time

    def _target(self, context: Any) -> Instant:
        """Today's, in the DAG's zone, whatever the run's date."""
        today = to_datetime(clock.now).astimezone(self.dag.timezone)
        target = dt.datetime.combine(today, needed(self.target_time), None)
        return to_instant(coerce_datetime(target, self.dag.timezone))


class TimeDeltaSensor(_UntilSensor):
    template_fields: Sequence[str] = ("delta",)

    def __init__(self, *, delta: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.delta = delta

    def _target(self, context: Any) -> Instant:
        run = context["ti"]._run.run
        return to_instant(to_datetime(run.due if run.end is None else run.end) + _duration(self.delta))


def _duration(value: Any) -> Any:
    return dt.timedelta(minutes=int(value)) if isinstance(needed(value), str | int) else value


class DateTimeSensor(_UntilSensor):
    template_fields: Sequence[str] = ("target_time",)

    def __init__(self, *, target_time: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time

    def _target(self, context: Any) -> Instant:
        target = needed(self.target_time)
        return to_instant(parse(target) if isinstance(target, str) else coerce_datetime(target))


class CoreDateTimeSensor(DateTimeSensor):
    """Airflow 2's own takes only text from a template, so it fails in a DAG that renders native objects."""

    custom_operator_name = "DateTimeSensor"

    def __init__(self, *, target_time: Any, **kwargs: Any) -> None:
        text = target_time.isoformat() if isinstance(target_time, dt.datetime) else target_time
        super().__init__(target_time=text, **kwargs)

    def _target(self, context: Any) -> Instant:
        if not isinstance(needed(self.target_time), str):
            raise TypeError(f"target_time was rendered as a {type(self.target_time).__name__}, not as text")
        return super()._target(context)


class TimeSensorAsync(TimeSensor):
    _always_defers = True


class TimeDeltaSensorAsync(TimeDeltaSensor):
    _always_defers = True


class DateTimeSensorAsync(DateTimeSensor):
    _always_defers = True


class WaitSensor(BaseSensorOperator):
    template_fields: Sequence[str] = ("time_to_wait",)

    def __init__(self, time_to_wait: Any, deferrable: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.time_to_wait = time_to_wait

    def execute(self, context: Any) -> None:
        clock.sleep(_duration(self.time_to_wait).total_seconds())


class DayOfWeekSensor(_UntilSensor):
    def __init__(
        self, *, week_day: Any, use_task_logical_date: bool = False, use_task_execution_day: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.week_day = week_day
        self.use_task_logical_date = use_task_logical_date or use_task_execution_day
        self._days = WeekDay.validate_week_day(week_day)

    def _target(self, context: Any) -> Instant:
        """Days are UTC's. A run's date never changes, so the wrong one waits for ever."""
        seen = context["ti"]._run.key if self.use_task_logical_date else clock.now
        if to_datetime(seen).isoweekday() in self._days:
            return clock.now
        return clock.now + round(self.timeout * SECOND) + 1 if self.use_task_logical_date else seen - seen % DAY + DAY


class DateTimeTrigger:
    def __init__(self, moment: dt.datetime, *, end_from_trigger: bool = False) -> None:
        self.moment = moment

    def _fire(self) -> dt.datetime:
        clock.sleep(max(to_instant(self.moment) - clock.now, 0) / SECOND)
        return self.moment


class TimeDeltaTrigger(DateTimeTrigger):
    def __init__(self, delta: dt.timedelta, *, end_from_trigger: bool = False) -> None:
        super().__init__(to_datetime(clock.now + to_span(delta)))
