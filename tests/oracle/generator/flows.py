"""A random graph of mixed tasks, over two or three daily runs."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from random import Random

from generator import data, deciders, dynamic, work
from generator.node import Node
from generator.plain import RULES

Maker = Callable[[Node], str]
NOW = "2026-02-05T12:00:00+00:00"
DECIDERS = (
    deciders.branch, deciders.branch, deciders.branch_class, deciders.skipper, deciders.short_circuit,
    deciders.short_circuit, deciders.latest_only, deciders.calendar_branch,
)  # fmt: skip
MAPPED = (
    dynamic.mapped, dynamic.mapped_operator, dynamic.mapped_pairs, dynamic.mapped_transform, dynamic.mapped_chain,
    dynamic.mapped_group, dynamic.mapped_group,
)  # fmt: skip
DATA = (
    data.passed_value, data.several_outputs, data.pulled, data.templated, data.templated, data.templated_branch,
    data.from_context,
)  # fmt: skip
WAITS = (work.retrying, work.retrying, work.sensor, work.sensor, work.sensor)
PLAIN = (work.plain, work.plain, work.empty)
ANY = (*PLAIN * 8, *DECIDERS, *MAPPED[::3], *DATA[::2], *WAITS[1:3], work.conditional)
# About half of a case's tasks come from its kind's favourites, and the rest from anywhere.
FAVOURITES: dict[str, tuple[Maker, ...]] = {
    "deciders": (*DECIDERS, work.conditional),
    "waits": WAITS,
    "dynamic": MAPPED,
    "data": DATA,
    "manual": (data.templated, data.templated_branch, data.from_context, deciders.latest_only),
    "teardown": PLAIN,
    "history": PLAIN,
    "failfast": (work.plain, work.retrying),
    "sdk": (dynamic.looping_group, work.with_retry_policy, work.plain),
    "legacy": (*DECIDERS, data.templated),
}
VERSIONS = {"sdk": "3", "legacy": "2"}
EXTRA_RULES = {"sdk": ["all_done_min_one_success"] * 4, "legacy": ["none_failed_or_skipped", "dummy"]}


def graph(rng: Random, size: int) -> list[Node]:
    nodes = [Node(rng, f"t{i}") for i in range(size)]
    for i, node in enumerate(nodes):
        node.parents = [nodes[p] for p in sorted(rng.sample(range(i), min(i, rng.choice((0, 1, 1, 1, 2, 2, 3)))))]
        for parent in node.parents:
            parent.children.append(node)
    if rng.random() < 0.4:
        first = rng.randint(1, size - 2)
        for node in nodes[first : first + rng.randint(2, 3)]:
            node.group = "g"
    return nodes


def choose_maker(node: Node, kind: str) -> Maker:
    makers = FAVOURITES[kind] if node.chance(0.5) else ANY
    needs_child = (*DECIDERS, data.templated_branch)
    return node.rng.choice([maker for maker in makers if node.children or maker not in needs_child] or PLAIN)


def add_options(node: Node, kind: str, maker: Maker) -> None:
    rng = node.rng
    if node.parents and kind not in ("teardown", "failfast") and node.chance(0.45):
        rules = RULES[:-1] if maker in MAPPED or maker in DATA else RULES  # `always` would not wait for its input
        node.options["trigger_rule"] = repr(rng.choice(rules + EXTRA_RULES.get(kind, [])))
    if kind == "history" and node.chance(0.35):
        node.options[rng.choice(("depends_on_past", "depends_on_past", "wait_for_downstream"))] = "True"
    if kind == "history" and maker in PLAIN and node.chance(0.25):
        node.options[rng.choice(("start_date", "end_date"))] = f"pendulum.datetime(2026, 2, {rng.randint(3, 4)})"


def role(node: Node, position: float) -> str:
    """Make an early task a setup, or a late one a teardown."""
    if position < 0.4 and node.children and node.chance(0.7):
        return ".as_setup()"
    if position > 0.5 and node.parents and node.chance(0.7):
        return f".as_teardown(on_failure_fail_dagrun={node.chance(0.3)})"
    return ""


def task_lines(nodes: list[Node], kind: str) -> list[str]:
    makers = {node: choose_maker(node, kind) for node in nodes}
    for node in nodes:
        node.is_task = makers[node] not in dynamic.GROUPS
    for i, (node, maker) in enumerate(makers.items()):
        add_options(node, kind, maker)
        end = role(node, i / len(nodes)) if kind in ("teardown", "failfast") and maker in PLAIN else ""
        made = maker(node)
        node.lines.append(f"{node.name} = {made}{end}")
    lines = []
    for group, members in groupby(nodes, key=lambda node: node.group):
        lines += [f"with TaskGroup({group!r}) as {group}:"] if group else []
        lines += [("    " if group else "") + line for node in members for line in node.lines]
    return lines


def edge_lines(nodes: list[Node]) -> list[str]:
    """Edges within the group come first, since an edge to the group itself goes to its roots or leaves of the time."""
    edges = sorted(((p, node) for node in nodes for p in node.parents), key=lambda e: not (e[0].group and e[1].group))

    def end(node: Node, other: Node) -> str:
        return node.group if node.group and not other.group and node.chance(0.5) else node.name

    return [f"{end(parent, child)} >> {end(child, parent)}" for parent, child in edges]


def flow(rng: Random, name: str, kind: str) -> tuple[str, str]:
    """The case's line and its DAG."""
    size = rng.randint(3, 5) if kind in ("dynamic", "data", "waits", "sdk") else rng.randint(4, 7)
    nodes = graph(rng, size)
    body = "".join(f"\n    {line}" for line in task_lines(nodes, kind) + edge_lines(nodes))
    case, options = run_settings(rng, kind)
    if "params" in body:
        options.append(f"params={data.PARAMS}")
    if "var." in body or "Variable" in body:
        case.append(data.VARIABLES)
    if "{{" in body and rng.random() < 0.35:
        options.append("render_template_as_native_obj=True")
    return " ".join(case), f"with DAG({name!r}, {', '.join(options)}):{body}"


def run_settings(rng: Random, kind: str) -> tuple[list[str], list[str]]:
    """The fields of the case's line, and the DAG's arguments."""
    case = [f"now={NOW}", f"airflow={VERSIONS.get(kind, '2,3')}"]
    schedule = rng.choice(("timedelta(days=1)", "'@daily'", "CronDataIntervalTimetable('0 0 * * *', 'UTC')"))
    first_day = 2 if kind == "history" else 3
    options = [f"start_date=pendulum.datetime(2026, 2, {first_day})", "catchup=True"]
    if kind == "manual":
        schedule = rng.choice(("None", "'@daily'", "'@once'"))
        conf = rng.choice(('{"size":5}', '{"mode":"quick"}', '{"size":0,"mode":"full","extra":[1]}', "{}"))
        case += [rng.choice(("manual=1", "manual=1", "manual-date=2026-02-04T06:30:00+00:00")), f"conf={conf}"]
    elif kind != "history" and rng.random() < 0.12:
        case.append("manual=1")
    if kind == "history" and rng.random() < 0.5:
        options.append(f"{rng.choice(('max_active_runs', 'max_consecutive_failed_dag_runs'))}={rng.randint(1, 2)}")
    if kind == "failfast":
        options.append("**{'fail_fast' if AIRFLOW_3 else 'fail_stop': True}")
    if rng.random() < 0.1:
        options.append("default_args={'retries': 1, 'retry_delay': timedelta(minutes=2)}")
    return case, [f"{'schedule_interval' if kind == 'legacy' else 'schedule'}={schedule}", *options]
