"""How a scenario changes a pipeline, and which runs a change of scenario touches."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from dagtui.model.errors import UsageError
from dagtui.model.instant import Instant, to_instant
from dagtui.model.scenario import Forced, Scenario
from dagtui.model.timeline import Run
from dagtui.simulation.blueprint import Blueprint


def adjusted(blueprint: Blueprint, scenario: Scenario) -> Blueprint:
    """With the scenario's trigger rules and catch-up flag."""
    pipeline, profile = blueprint.pipeline, blueprint.profile
    changes = (change for change in scenario.trigger_rules if change.dag_id in (None, pipeline.dag_id))
    rules = {change.task_id: change.trigger_rule for change in changes}
    if wrong := set(rules.values()) - profile.trigger_rules.keys():
        known = ", ".join(profile.trigger_rules)
        raise UsageError(f"Airflow {profile.major} has no trigger rule {wrong.pop()!r}. It has {known}.")
    nodes = [
        replace(node, task=replace(node.task, trigger_rule=rules[node.task.task_id]))
        if node.task.task_id in rules
        else node
        for node in blueprint.nodes
    ]
    schedule = pipeline.schedule
    if scenario.catchup is not None:
        schedule = replace(schedule, catchup=scenario.catchup)
    pipeline = replace(pipeline, tasks=tuple(node.task for node in nodes), schedule=schedule)
    return replace(blueprint, nodes=nodes, pipeline=pipeline)


class RunChanges(NamedTuple):
    manual_runs: dict[Instant, Run | None]  # None: it is gone
    forced_runs: set[Instant]


def run_changes(old: Scenario, new: Scenario, blueprint: Blueprint) -> RunChanges | None:
    """None unless the scenarios differ only in single runs."""
    if replace(old, manual_runs=new.manual_runs, forced=new.forced) != new:
        return None
    old_forced, new_forced = _forced_by_run(old), _forced_by_run(new)
    if old_forced.pop(None, []) != new_forced.pop(None, []):
        return None
    before, after = manual_runs(old, blueprint), manual_runs(new, blueprint)
    kept = [key for key in before if key in after]
    if kept != list(after)[: len(kept)]:  # a new one can only be added last
        return None
    return RunChanges(
        {key: after[key][0] if key in after else None for key in before | after if before.get(key) != after.get(key)},
        {key for key in old_forced | new_forced if key is not None and old_forced.get(key) != new_forced.get(key)},
    )


def manual_runs(scenario: Scenario, blueprint: Blueprint) -> dict[Instant, tuple[Run, dict[str, Any]]]:
    """Each with its conf, by its key."""
    assert scenario.now
    manuals = (manual for manual in scenario.manual_runs if manual.dag_id in (None, blueprint.pipeline.dag_id))
    runs = ((blueprint.calendar.manual_run(manual, to_instant(scenario.now)), manual.conf) for manual in manuals)
    return {run.key: (run, conf) for run, conf in runs}


def _forced_by_run(scenario: Scenario) -> dict[Instant | None, list[Forced]]:
    by_run: dict[Instant | None, list[Forced]] = {}
    for forced in scenario.forced:
        by_run.setdefault(to_instant(forced.run) if forced.run else None, []).append(forced)
    return by_run
