"""Tasks that decide only their own state: plain work, retries, conditions and sensors."""

from __future__ import annotations

from generator.node import Node


def plain(node: Node) -> str:
    return node.python("follow", node.outcomes())


def empty(node: Node) -> str:
    return f"EmptyOperator({node.keywords()})"


def retrying(node: Node) -> str:
    node.options["retries"] = str(node.rng.randint(0, 2))
    if node.chance(0.8):
        node.options["retry_delay"] = f"timedelta(minutes={node.rng.randint(1, 3)})"
    if node.chance(0.4):
        node.options["execution_timeout"] = f"timedelta(minutes={node.rng.choice((20, 90))})"
    return node.python("follow", node.plan("ok", "ok", "flaky", "flaky", "flakier", "fail", "fatal", "skip", "slow"))


def with_retry_policy(node: Node) -> str:
    reschedule = "RetryAction.RESCHEDULE, max_reschedules=1"
    rules = [
        f"RetryRule(exception={exception}, retry_delay=timedelta(minutes=1), action={action})"
        for exception in node.rng.sample(("ValueError", "OSError", "'builtins.ConnectionError'", "Exception"), 2)
        for action in [node.rng.choice(("RetryAction.FAIL", "RetryAction.RETRY", reschedule))]
    ]
    node.options["retry_policy"] = f"ExceptionRetryPolicy(rules=[{', '.join(rules)}])"
    return retrying(node)


def conditional(node: Node) -> str:
    condition = f"lambda context: follow({node.plan(True, True, False, False, 'fail')}, context.get('logical_date'))"
    decorator = node.rng.choice(("run_if", "skip_if"))
    return f"task.{decorator}({condition})(task({node.keywords()})(follow))({node.outcomes()})"


def sensor(node: Node) -> str:
    """It pokes three times at most. What it waits for is past, or comes by its last poke, or is hours away."""
    rng = node.rng
    node.options |= {"poke_interval": "180", "timeout": "270"}
    if node.chance(0.4):
        node.options["mode"] = "'reschedule'"
    if node.chance(0.6):
        node.options[rng.choice(("soft_fail", "soft_fail", "soft_fail", "never_fail", "silent_fail"))] = "True"
    if node.chance(0.25):
        node.options |= {"retries": "1", "retry_delay": "timedelta(minutes=1)"}
    plan = node.plan(True, True, True, True, False, False, "fail", "fatal", "skip")
    days = rng.sample(("Tuesday", "Wednesday", "Thursday"), 2)
    target = rng.choice(("2026-02-05T12:02:00+00:00", "{{ data_interval_end + macros.timedelta(hours=30) }}"))
    return rng.choice(
        [
            node.python("follow", plan, flavour=".sensor"),
            node.python("follow", plan, flavour=".sensor"),
            node.python("past_minute", 2, flavour=".sensor"),
            f"PlannedSensor({node.keywords(plan=plan)})",
            f"DateTimeSensor({node.keywords(target_time=repr(target))})",
            f"TimeDeltaSensor({node.keywords(delta=f'timedelta(hours={rng.choice((6, 23, 47))})')})",
            f"DayOfWeekSensor({node.keywords(week_day=days, use_task_logical_date=node.chance(0.7))})",
        ]
    )
