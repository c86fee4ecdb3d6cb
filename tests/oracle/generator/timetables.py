"""A few empty tasks under a random timetable, near a clock change, a leap day or a new year."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from random import Random

from generator.plain import CRONS, ODD_DAYS

MORE_CRONS = [("0 0 * * SAT,SUN", 84), ("5 4 1,15 * *", 365), ("0 12 * JAN-DEC 5L", 730), ("0 8-18/5 * * *", 8)]


def local(moment: datetime, zone: str) -> str:
    return f"pendulum.datetime({', '.join(map(str, moment.timetuple()[:4]))}, tz={zone!r})"


def timetable(rng: Random, zone: str, middle: datetime, *, only_3: bool) -> tuple[str, float]:
    """Source text for a schedule, and about how many hours lie between its runs."""
    cron, hours = rng.choice(CRONS + MORE_CRONS)
    interval = rng.choice(("", "", f", interval=timedelta(hours={hours})", ", interval=relativedelta(days=1)"))
    if only_3:
        at_once = rng.choice(("", "", ", run_immediately=True", ", run_immediately=timedelta(hours=6)"))
        crons = ", ".join(map(repr, rng.sample(("0 1 * * *", "30 2 * * *", "0 */12 * * *", "0 9 * * MON-FRI"), 2)))
        return rng.choice(
            [
                (f"MultipleCronTriggerTimetable({crons}, timezone={zone!r}{interval}{at_once})", 12),
                (f"CronTriggerTimetable({cron!r}, timezone={zone!r}{interval}{at_once})", hours),
            ]
        )
    delta, delta_hours = rng.choice(
        [
            (f"timedelta(hours={hours})", hours),
            ("timedelta(days=1)", 24),
            ("timedelta(minutes=100)", 2),
            ("relativedelta(months=1)", 730),
            ("relativedelta(days=1)", 24),
            ("relativedelta(weeks=1, hours=2)", 170),
        ]
    )
    events = ", ".join(local(middle + timedelta(hours=7 * step), zone) for step in rng.sample(range(-12, 12), 5))
    return rng.choice(
        [
            (repr(cron), hours),
            (repr(cron), hours),
            (delta, delta_hours),
            (delta, delta_hours),
            (f"DeltaDataIntervalTimetable({delta})", delta_hours),
            (f"DeltaTriggerTimetable({delta}{interval})", delta_hours),
            (f"CronDataIntervalTimetable({cron!r}, timezone={zone!r})", hours),
            (f"CronTriggerTimetable({cron!r}, timezone={zone!r}{interval})", hours),
            (f"EventsTimetable([{events}], restrict_to_events={rng.random() < 0.5})", 30),
            (f"OnWeekdays({sorted(rng.sample(range(7), 4))}, lag={rng.choice((0, 7))})", 42),
            (f"NotOnWeekends('0 6 * * *', timezone={zone!r})", 36),
            (rng.choice(("'@once'", "'@once'", "None")), 24),
        ]
    )


def schedule(rng: Random, name: str, _kind: str) -> tuple[str, str]:
    """The case's line and its DAG."""
    zone, day = rng.choice(ODD_DAYS)
    middle = datetime(*day, 3, tzinfo=UTC)
    only_3 = rng.random() < 0.12
    expression, hours = timetable(rng, zone, middle, only_3=only_3)
    period = timedelta(hours=hours)
    start = middle - period * rng.uniform(1.2, 2.5)
    now = (middle + period * rng.uniform(0.5, 2)).replace(second=30, microsecond=0)

    begins = rng.choice((local(start, zone), local(start, zone), f"datetime{start.timetuple()[:5]}"))
    options = [f"schedule={expression}"]
    options.append(f"start_date={begins}" if rng.random() < 0.8 else f"default_args={{'start_date': {begins}}}")
    options += rng.choice((["catchup=True"], ["catchup=True"], ["catchup=False"], []))
    if rng.random() < 0.15:
        options.append(f"end_date={local(middle, zone)}")
    bound = rng.choice(("", "", f", start_date={local(middle, zone)}", f", end_date={local(middle, zone)}"))

    case = [f"now={now.isoformat()}", "airflow=3" if only_3 else "airflow=2,3"]
    if rng.random() < 0.4:
        case.append(f"until={(now + 2 * period).isoformat()}")
    if rng.random() < 0.3:
        a_moment_ago = f"manual-date={(now - timedelta(seconds=75)).isoformat()}"  # a delta's run can fall on `now`
        case.append("manual-date=none" if only_3 else a_moment_ago if "delta" in expression else "manual=1")
    if rng.random() < 0.15 and not expression.startswith(("'@once", "None", "Events", "OnWeekdays")):
        first = (start - 6 * period).replace(minute=0, second=0, microsecond=0)
        case.append(f"backfill={first.isoformat()},{(first + 2 * period).isoformat()}")
    elif rng.random() < 0.1:
        case.append(f"from={middle.isoformat()}")
    gate = "LatestOnlyOperator" if rng.random() < 0.5 else "EmptyOperator"
    tasks = f"{gate}(task_id='gate') >> EmptyOperator(task_id='work'{bound}) >> EmptyOperator(task_id='last')"
    return " ".join(case), f"with DAG({name!r}, {', '.join(options)}):\n    {tasks}"
