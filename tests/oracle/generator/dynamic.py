"""Tasks and groups whose number is known only when they run."""

from __future__ import annotations

from generator.node import DAYS, Node


def items(node: Node, suffix: str = "items", longest: int = 3) -> str:
    """Source text for something to expand over: a literal, or a task that may also skip or fail."""

    def one_list() -> list[str]:
        return node.outcomes(node.rng.choice((0, 1, 2, 2, 2, longest)))

    if suffix == "items" and node.chance(0.25):
        return repr(one_list())
    plan = [node.rng.choice(("skip", "fail", None)) if node.chance(0.12) else one_list() for _ in range(DAYS)]
    return node.source(suffix, plan)


def mapped(node: Node) -> str:
    if node.chance(0.2):
        node.options |= {"retries": "1", "retry_delay": "timedelta(minutes=1)"}
        return f"task({node.keywords()})(act).expand(step={node.rng.sample(('ok', 'flaky', 'fatal'), 2)})"
    return f"task({node.keywords()})(act).expand(step={items(node)})"


def mapped_operator(node: Node) -> str:
    if node.chance(0.5):
        return f"Judge.partial({node.keywords()}).expand(value={items(node)})"
    arguments = f"{items(node, 'steps')}.map(lambda step: [step])"
    return f"PythonOperator.partial({node.keywords(python_callable='act')}).expand(op_args={arguments})"


def mapped_pairs(node: Node) -> str:
    start, roll = f"task({node.keywords()})(judge_pair)", node.rng.random()
    if roll < 0.3:
        return f"{start}.partial(left={node.rng.randint(0, 9)}).expand(right={items(node)})"
    if roll < 0.6:
        return f"{start}.expand(right={items(node, longest=2)}, left={node.rng.sample(range(9), 2)})"
    plan = [[{"left": node.rng.randint(0, 9), "right": step} for step in node.outcomes(size)] for size in (2, 0, 1)]
    node.rng.shuffle(plan)
    return f"{start}.expand_kwargs({node.source('pairs', plan) if node.chance(0.7) else plan[0]})"


def mapped_transform(node: Node) -> str:
    first = items(node, "a")
    step = node.rng.choice(
        (".map(act)", ".map(lambda step: step * 2)", ".zip({})", ".zip({}, fillvalue=0)", ".concat({})")
    )
    second = items(node, "b", longest=1) if "{}" in step else ""
    return f"task({node.keywords()})(judge).expand(value={first}{step.format(second)})"


def mapped_chain(node: Node) -> str:
    """A mapped task's results, gathered by one task or mapped over again."""
    each = f"{node.name}_each"
    node.lines.append(f"{each} = task(task_id={each!r})(act).expand(step={items(node)})")
    return f"task({node.keywords()})(judge){node.rng.choice(('(', '(', '.expand(value='))}{each})"


def mapped_group(node: Node) -> str:
    tolerant = ("all_done", "none_failed", "none_failed_min_one_success", "one_failed", "one_success")
    rule = node.rng.choice(("all_success", "all_success", *tolerant))
    body = [
        "first = task(task_id='first')(act)(step)",
        f"second = task(task_id='second', trigger_rule={rule!r})(judge)(first)",
    ]
    # Whether a decider is judged before the tasks below it hangs on its id in Airflow 3, and on its place in 2.
    gate, place = node.rng.choice(("a_gate", "gate")), node.rng.choice((0, 2))
    if node.chance(0.25):
        body.insert(place, f"gate = task.short_circuit(task_id={gate!r})(lambda step: step == 'ok')(step)")
        body.append("gate >> first")
    elif node.chance(0.2):
        names = [f"{node.id}.first", f"{node.id}.other"]
        body.insert(place, f"gate = task.branch(task_id={gate!r})(choose)(step, {names})")
        body.append("gate >> [first, EmptyOperator(task_id='other')]")
    source = items(node, longest=2)
    node.lines += [f"@task_group(group_id={node.name!r})", f"def {node.name}_body(step):"]
    node.lines += [f"    {line}" for line in body]
    return f"{node.name}_body.expand(step={source})"


def looping_group(node: Node) -> str:
    steps = node.outcomes()
    node.lines += [
        f"@task_group(group_id={node.name!r})",
        f"def {node.name}_body():",
        "    @task",
        "    def count(*, loop, logical_date):",
        f"        act({steps}[(loop.index + logical_date.day) % {DAYS}])",
        "        return (loop.previous or 0) + logical_date.day % 2 + 1",
        node.rng.choice(("    count()", "    EmptyOperator(task_id='begin') >> count()")),
    ]
    until = f", until=lambda loop: loop.result >= {node.rng.randint(1, 4)}" if node.chance(0.7) else ""
    return f"{node.name}_body.loop(max_iterations={node.rng.randint(1, 3)}{until})"


GROUPS = (mapped_group, looping_group)
