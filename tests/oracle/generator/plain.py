"""Cases that keep to one feature each: trigger rules, schedules, the past, setup and teardown, mapping."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from random import Random

RULES = [
    "all_success", "all_failed", "all_done", "one_success", "one_failed", "one_done", "none_failed", "none_skipped",
    "none_failed_min_one_success", "all_skipped", "always",
]  # fmt: skip
ODD_DAYS = [
    ("America/New_York", (2026, 3, 8)),
    ("America/New_York", (2025, 11, 2)),
    ("Europe/Berlin", (2026, 3, 29)),
    ("Europe/Berlin", (2025, 10, 26)),
    ("Australia/Lord_Howe", (2026, 4, 5)),
    ("America/Santiago", (2025, 9, 7)),
    ("Asia/Kolkata", (2024, 2, 29)),
    ("UTC", (2026, 1, 1)),
]
CRONS = [
    ("@hourly", 3), ("*/45 * * * *", 2), ("15 */3 * * *", 5), ("@daily", 24), ("30 2 * * *", 24),
    ("30 1 * * *", 24), ("0 1,2,3 * * *", 12), ("0 9 * * MON-FRI", 36), ("0 0 1 * 1", 140),
    ("@weekly", 168), ("@monthly", 730), ("0 6 L * *", 730), ("0 0 * * 2#1", 730), ("@quarterly", 2200),
]  # fmt: skip
DAYS = 5
IMPORTS = """\
from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
"""
HELPERS = """
def act(step):
    if step == "fail":
        raise ValueError("planned")
    if step == "skip":
        raise AirflowSkipException("planned")
    return step


def follow(plan, logical_date):
    return act(plan[logical_date.day % len(plan)])

"""


def flow(rng: Random, name: str, kind: str) -> tuple[str, str]:
    """A random graph whose tasks succeed, skip, fail and choose by the day of the month."""
    size = rng.randint(5, 11)
    parents = [sorted(rng.sample(range(i), min(i, rng.choice((0, 1, 1, 1, 2, 2, 3))))) for i in range(size)]
    children = [[f"t{c:02}" for c in range(size) if i in parents[c]] for i in range(size)]

    def outcomes(count: int) -> list[str]:
        return rng.choices(("ok", "skip", "fail"), (7, 1.5, 1.5), k=count)

    def python(operator: str, options: str, plan: list) -> str:
        return f"{operator}({options}, python_callable=follow, op_args=[{plan!r}])"

    lines = []
    for i in range(size):
        me, roll = f"t{i:02}", rng.random()
        options, end = f"task_id={me!r}", ""
        if kind == "setup" and i < 3 and children[i] and roll < 0.6:
            end, roll = ".as_setup()", 1
        elif kind == "setup" and i >= size - 3 and parents[i] and roll < 0.6:
            end, roll = f".as_teardown(on_failure_fail_dagrun={rng.random() < 0.3})", 1
        elif parents[i] and kind != "setup" and rng.random() < 0.5:
            options += f", trigger_rule={rng.choice(RULES[:-1] if kind == 'mapped' else RULES)!r}"
        if kind == "past" and rng.random() < 0.25:
            options += f", {rng.choice(('depends_on_past', 'depends_on_past', 'wait_for_downstream'))}=True"
        if children[i] and roll < 0.22:
            picks = [rng.sample(children[i], rng.randint(0, len(children[i]))) for _ in range(DAYS)]
            made = python("BranchPythonOperator", options, [p[0] if len(p) == 1 else p or None for p in picks])
        elif children[i] and roll < 0.4:
            options += f", ignore_downstream_trigger_rules={rng.random() < 0.5}"
            made = python("ShortCircuitOperator", options, [rng.random() < 0.6 for _ in range(DAYS)])
        elif children[i] and roll < 0.46:
            made = f"LatestOnlyOperator({options})"
        elif kind == "mapped" and roll < 0.8:
            lists = [outcomes(rng.randint(0, 3)) for _ in range(DAYS)]
            lines.append(f"{me}_items = " + python("PythonOperator", f"task_id='{me}_items'", lists))
            made = f"task({options})(act).expand(step={me}_items.output)"
        elif roll < 0.56:
            made = f"EmptyOperator({options})"
        else:
            made = python("PythonOperator", options, outcomes(DAYS))
        lines.append(f"{me} = {made}{end}")
    lines += [f"t{p:02} >> t{i:02}" for i in range(size) for p in parents[i]]
    case = "now=2026-02-06T12:00:00+00:00 airflow=2,3" + (" manual=1" if kind != "past" and rng.random() < 0.3 else "")
    dag = f"with DAG({name!r}, schedule='@daily', start_date=pendulum.datetime(2026, 2, 1), catchup=True):\n"
    return case, HELPERS + "\n" + dag + "".join(f"    {line}\n" for line in lines)


def schedule(rng: Random, name: str, _kind: str) -> tuple[str, str]:
    """A latest-only gate under a random schedule, near a clock change, a leap day or a new year."""
    zone, day = rng.choice(ODD_DAYS)
    cron, hours = rng.choice(CRONS)
    expression = rng.choice(
        [
            repr(cron),
            repr(cron),
            repr(cron),
            f"timedelta(hours={hours})",
            f"CronDataIntervalTimetable({cron!r}, timezone={zone!r})",
            f"CronTriggerTimetable({cron!r}, timezone={zone!r}, interval=timedelta(hours={hours}))",
        ]
    )
    if rng.random() < 0.06:
        expression = rng.choice(("'@once'", "None"))
    middle = datetime(*day, 3, tzinfo=UTC)
    start = middle - timedelta(hours=hours * rng.uniform(1.5, 3))
    now = (middle + timedelta(hours=hours * rng.uniform(0.5, 2.5))).replace(second=30, microsecond=0)

    def local(moment: datetime) -> str:
        return f"pendulum.datetime({', '.join(map(str, moment.timetuple()[:4]))}, tz={zone!r})"

    options = f"schedule={expression}, start_date={local(start)}"
    options += rng.choice((", catchup=True", ", catchup=True", ", catchup=False", ""))
    if rng.random() < 0.15:
        options += f", end_date={local(middle)}"
    case = f"now={now.isoformat()} airflow=2,3"
    if rng.random() < 0.4:
        case += f" until={(now + timedelta(hours=2 * hours)).isoformat()}"
    if rng.random() < 0.4:
        case += " manual=1"
    tasks = "LatestOnlyOperator(task_id='gate') >> EmptyOperator(task_id='work')"
    return case, f"\nwith DAG({name!r}, {options}):\n    {tasks}\n"


KINDS = ["rules", "schedule", "rules", "past", "schedule", "setup", "mapped"]


def plain_case(seed: int) -> tuple[str, str]:
    """The case's name and text."""
    kind = KINDS[seed % len(KINDS)]
    name = f"{kind}_{seed}"
    case, body = (schedule if kind == "schedule" else flow)(Random(seed), name, kind)
    return name, f'"""Generated from seed {seed}."""\n# case: {case}\n{IMPORTS}\n{body}'
