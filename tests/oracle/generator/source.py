"""Turns a DAG's lines into a whole file, with only the imports and the helper definitions that they use."""

from __future__ import annotations

import re
from pathlib import Path
from random import Random

STANDARD = "airflow.providers.standard"
MODULES = ("json", "time", "zlib", "airflow", "pendulum")
# Each name with the modules that it can come from on both versions.
HOMES = {
    "datetime timedelta": ["datetime"],
    "relativedelta": ["dateutil.relativedelta"],
    "DAG": ["airflow", "airflow.models.dag"],
    "task task_group": ["airflow.decorators"],
    "AirflowFailException AirflowSkipException": ["airflow.exceptions"],
    "BaseOperator Variable": ["airflow.models"],
    "Param": ["airflow.models.param"],
    "SkipMixin": ["airflow.models.skipmixin"],
    "TaskGroup": ["airflow.utils.task_group"],
    "BaseSensorOperator": ["airflow.sensors.base"],
    "BaseBranchOperator": ["airflow.operators.branch", f"{STANDARD}.operators.branch"],
    "BranchDateTimeOperator": ["airflow.operators.datetime", f"{STANDARD}.operators.datetime"],
    "BranchDayOfWeekOperator": ["airflow.operators.weekday", f"{STANDARD}.operators.weekday"],
    "EmptyOperator": ["airflow.operators.empty", f"{STANDARD}.operators.empty"],
    "LatestOnlyOperator": ["airflow.operators.latest_only", f"{STANDARD}.operators.latest_only"],
    "BranchPythonOperator PythonOperator ShortCircuitOperator get_current_context": [
        "airflow.operators.python",
        f"{STANDARD}.operators.python",
    ],
    "DateTimeSensor": ["airflow.sensors.date_time", f"{STANDARD}.sensors.date_time"],
    "DayOfWeekSensor": ["airflow.sensors.weekday", f"{STANDARD}.sensors.weekday"],
    "PythonSensor": ["airflow.sensors.python", f"{STANDARD}.sensors.python"],
    "TimeDeltaSensor": ["airflow.sensors.time_delta", f"{STANDARD}.sensors.time_delta"],
    "DagRunInfo DataInterval Timetable": ["airflow.timetables.base"],
    "EventsTimetable": ["airflow.timetables.events"],
    "CronDataIntervalTimetable DeltaDataIntervalTimetable": ["airflow.timetables.interval"],
    "CronTriggerTimetable DeltaTriggerTimetable MultipleCronTriggerTimetable": ["airflow.timetables.trigger"],
    "ExceptionRetryPolicy RetryAction RetryRule": ["airflow.sdk"],
}
IN_THE_SDK = {
    "DAG", "task", "task_group", "BaseOperator", "Variable", "Param", "TaskGroup", "BaseSensorOperator",
    "get_current_context", "BaseBranchOperator", "SkipMixin", "EventsTimetable", "CronTriggerTimetable",
    "DeltaTriggerTimetable", "MultipleCronTriggerTimetable", "DeltaDataIntervalTimetable",
}  # fmt: skip
PARTS = {
    re.match(r"(?:def |class )?(\w+)", part)[1]: part
    for part in Path(__file__).with_name("parts.py.txt").read_text(encoding="utf-8").strip().split("\n\n\n")
}


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def with_parts(body: str) -> str:
    text = body
    while (longer := "\n\n\n".join([*(PARTS[name] for name in PARTS if name in words(text)), body])) != text:
        text = longer
    return text


def whole_file(rng: Random, body: str, *, sdk: bool) -> str:
    text = with_parts(body)
    imports = [f"import {module}" for module in MODULES if re.search(rf"\b{module}\.", text)]
    for names, modules in HOMES.items():
        module = rng.choice(modules)
        used = [name for name in names.split() if name in words(text)]
        imports += [f"from {'airflow.sdk' if sdk and name in IN_THE_SDK else module} import {name}" for name in used]
    return "\n".join(imports) + f"\n\n\n{text}\n"
