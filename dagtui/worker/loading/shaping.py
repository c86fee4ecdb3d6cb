"""Finds the unknowns that shaped a pipeline, so that its picture can be marked as partial."""

import ast
from collections.abc import Iterator

from dagtui.model.doubts import Doubt, DoubtKind
from dagtui.model.pipeline import Pipeline
from dagtui.simulation.usercode.frames import user_files, user_globals
from dagtui.simulation.usercode.origins import traces_of
from dagtui.simulation.usercode.syntax import Tree, first_name, last_name, tree_of
from dagtui.simulation.usercode.unknown import first_doubt
from dagtui.simulation.usercode.world import world

_SHAPING_KEYWORDS = frozenset(
    [
        "catchup",
        "depends_on_past",
        "end_date",
        "schedule",
        "schedule_interval",
        "start_date",
        "timetable",
        "trigger_rule",
    ]
)
_BUILDERS = ("Operator", "Sensor", "DAG", "TaskGroup", "set_upstream", "set_downstream", "chain", "override", "expand")


def shaping_doubts(path: str, pipelines: list[Pipeline]) -> list[Doubt]:
    """Those that bear on every pipeline of the file."""
    doubts = list(world.trail.shaping)
    if world.trail.was_observed:
        sources = [each.source for each in pipelines] + [task.source for each in pipelines for task in each.tasks]
        for builder in dict.fromkeys([path, *(source.file for source in sources if source)]):
            if builder in user_files:
                tree = tree_of(builder)
                doubts += (trace.doubt for trace in traces_of(tree, _shaping_parts(tree)) if trace.spoils)
    return doubts


def inputs_that_hide_dags(path: str) -> set[tuple[DoubtKind, str]] | None:
    """For a file that made no DAG: the unset inputs behind a test such as `if stage == "prod"`. None if it has none."""
    if not world.trail:
        return None
    tree = tree_of(path)
    tests = (node.test for node in tree.nodes if isinstance(node, ast.If) and _may_make_dags(tree, node))
    traces = traces_of(tree, tests)
    return {(doubt.kind, doubt.name) for doubt, spoils in traces if not spoils} if traces else None


def _may_make_dags(tree: Tree, block: ast.If) -> bool:
    calls = (last_name(node) for node in ast.walk(block) if isinstance(node, ast.Call))
    return any("dag" in name.lower() or _is_decorated(tree, name) for name in calls)


def partial(pipeline: Pipeline, shared: list[Doubt]) -> tuple[Doubt, ...]:
    names = (pipeline.dag_id, *(task.task_id for task in pipeline.tasks))
    doubts = [*pipeline.partial, *shared, *filter(None, map(first_doubt, names))]
    return tuple({(doubt.kind, doubt.name): doubt for doubt in reversed(doubts)}.values())[::-1]


def _shaping_parts(tree: Tree) -> Iterator[ast.AST]:
    for node in tree.nodes:
        match node:
            case ast.keyword(arg=keyword) if keyword in _SHAPING_KEYWORDS:
                if last_name(tree.parents[node]).endswith((*_BUILDERS, "dag")):
                    yield node.value
            case ast.If(test=guard) | ast.IfExp(test=guard) | ast.While(test=guard) | ast.For(iter=guard):
                if _builds(tree, node):
                    yield guard
            case ast.comprehension() if _builds(tree, tree.parents[node]):
                yield from (node.iter, *node.ifs)


def _builds(tree: Tree, block: ast.AST) -> bool:
    """Whether a block makes tasks or edges, or leaves the loop or function that does."""
    for node in ast.walk(block):
        if isinstance(node, ast.RShift | ast.LShift) or getattr(node, "arg", None) in ("task_id", "dag_id", "group_id"):
            return True
        if isinstance(node, ast.Call) and (last_name(node).endswith(_BUILDERS) or _is_decorated(tree, last_name(node))):
            return True
        if isinstance(node, ast.Continue | ast.Break | ast.Return) and isinstance(block, ast.If):
            outer = next((each for each in tree.ancestors(block) if isinstance(each, ast.For | ast.FunctionDef)), None)
            if outer and _builds(tree, outer):
                return True
    return False


def _is_decorated(tree: Tree, name: str) -> bool:
    if type(user_globals[tree.path].get(name)).__module__.startswith("dagtui.standin.decorators"):
        return True
    functions = (node for node in tree.nodes if isinstance(node, ast.FunctionDef) and node.name == name)
    return any(first_name(each) in ("task", "task_group", "dag") for node in functions for each in node.decorator_list)
