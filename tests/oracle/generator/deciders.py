"""Tasks that decide which of the tasks below them run. Each needs a child."""

from __future__ import annotations

from generator.node import DAYS, Node


def some_children(node: Node) -> list[str]:
    ids = [child.id for child in node.children]
    return node.rng.sample(ids, node.rng.choice((1, 1, node.rng.randint(0, len(ids)))))


def pick(node: Node) -> object:
    """What a branch returns: mostly children, and sometimes a group, nothing, a wrong name or a grandchild."""
    ids = some_children(node)
    if node.chance(0.7):
        return ids[0] if len(ids) == 1 and node.chance(0.7) else ids
    groups = [child.group for child in node.children if child.group]
    below = [grandchild.id for child in node.children for grandchild in child.children]
    return node.rng.choice([None, None, "missing", [*ids, "missing"], "skip", *groups * 3, *below[:1]])


def branch(node: Node) -> str:
    return node.python("follow", [pick(node) for _ in range(DAYS)], flavour=".branch")


def branch_class(node: Node) -> str:
    plan = [pick(node) for _ in range(DAYS)]
    return f"{node.rng.choice(('Chooser', 'Chooser', 'Keeper'))}({node.keywords(plan=plan)})"


def skipper(node: Node) -> str:
    tasks = {child.id for child in node.children if child.is_task}
    plan = [[name for name in some_children(node) if name in tasks] for _ in range(DAYS)]
    return f"Skipper({node.keywords(plan=plan)})"


def short_circuit(node: Node) -> str:
    if node.chance(0.6):
        node.options["ignore_downstream_trigger_rules"] = str(node.chance(0.3))
    return node.python("follow", node.plan(True, True, "go", [0], False, None, 0, []), flavour=".short_circuit")


def latest_only(node: Node) -> str:
    return f"LatestOnlyOperator({node.keywords()})"


def calendar_branch(node: Node) -> str:
    rng = node.rng
    sides = {f"follow_task_ids_if_{side}": some_children(node) for side in ("true", "false")}
    node.options["use_task_logical_date"] = str(node.chance(0.7))
    if node.chance(0.5):
        days = rng.choice(("Wednesday", "thursday", ["Tuesday", "Thursday"], ["Monday", "Wednesday"]))
        return f"BranchDayOfWeekOperator({node.keywords(**sides, week_day=repr(days))})"
    lower, upper = rng.choice(
        [
            ("pendulum.time(9)", "pendulum.time(23)"),
            ("pendulum.time(22)", "pendulum.time(3)"),
            ("pendulum.time(0)", "pendulum.time(3)"),
            ("pendulum.datetime(2026, 2, 4)", "None"),
            ("None", "pendulum.datetime(2026, 2, 4, 6)"),
            ("datetime(2026, 2, 3, 6)", "datetime(2026, 2, 5)"),
        ]
    )
    return f"BranchDateTimeOperator({node.keywords(**sides, target_lower=lower, target_upper=upper)})"
