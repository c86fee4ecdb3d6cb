"""Traces a value that was worked out at import back to the unknowns that went into it.

`int(unknown)` and `unknown == "prod"` are plain values that no longer show where they came from, so this follows the
source instead: through assignments, conditions, parameters, return values and imports. It errs toward finding too much.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from types import ModuleType
from typing import TypeAlias

from dagtui.simulation.usercode.bindings import arguments_for, bindings_of, default_for, guards, value_given
from dagtui.simulation.usercode.frames import user_files, user_globals
from dagtui.simulation.usercode.syntax import Tree, last_name, tree_of
from dagtui.simulation.usercode.trail import Trace
from dagtui.simulation.usercode.world import world

_Step: TypeAlias = tuple[Tree, ast.AST | None]

_CONSTRUCTORS = ("__init__", "__post_init__")
_SEEN_BY_CALLABLE = {"op_args", "op_kwargs", "templates_dict", "params"}
_RUN_BY_AIRFLOW = ("PythonOperator", "ShortCircuitOperator", "PythonSensor", "VirtualenvOperator", "override", "task")
_SCHEDULING_KEYWORDS = {"task_id", "dag", "task_group", "default_args", "queue", "pool", "owner", "email", "retries"}


def traces_of(tree: Tree, nodes: Iterable[ast.AST]) -> list[Trace]:
    """What these expressions or statements depend on."""
    found: dict[Trace, None] = {}
    pending: list[_Step] = [(tree, node) for node in nodes] if world.trail else []
    seen: set[ast.AST | None] = {None}
    for tree, node in pending:
        if node is not None and node not in seen:
            seen.add(node)
            found.update(dict.fromkeys(world.trail.marks_in(tree).get(node, ())))
            if (steps := world.trail.steps.get(node)) is None:
                steps = world.trail.steps[node] = list(_steps_back(tree, node))
            pending += steps
    return list(found)


def _steps_back(tree: Tree, node: ast.AST) -> Iterator[_Step]:
    match node:
        case ast.Name(ctx=ast.Load(), id=name):
            yield from _sources_of_name(tree, bindings_of(tree).owner(node, name), name)
        case ast.Attribute(value=holder, attr=name) if space := _namespace(tree, holder):
            yield from _sources_of_name(*space, name)
        case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=key)):
            for step in _sources_of_name(tree, bindings_of(tree).owner(node, name), name):
                yield step[0], _entry(step[1], key)
        case ast.Call() if any(word.arg == "task_id" for word in node.keywords) or last_name(node) == "override":
            yield from ((tree, part) for part in seen_by_task(node))
        case ast.alias():
            yield from _sources_of_import(tree, node)
        case ast.arg():
            yield from _sources_of_parameter(tree, node)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield from ((tree, use) for use in _outer_names(tree, node))
        case ast.ClassDef():
            for line in node.body:
                if isinstance(line, ast.Assign | ast.AnnAssign):
                    yield tree, line.value
                elif getattr(line, "name", "") in _CONSTRUCTORS:
                    yield tree, line
        case _:
            yield from ((tree, child) for child in ast.iter_child_nodes(node) if not isinstance(child, ast.arguments))


@cache
def _outer_names(tree: Tree, function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.AST]:
    """All that a call adds to its arguments. What the function itself met is already marked at each call of it."""
    uses: list[ast.AST] = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
    for node in (inner for line in function.body for inner in ast.walk(line)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            owner = bindings_of(tree).owner(node, node.id)
            if owner is not function and function not in tree.ancestors(owner):
                use: ast.AST = node
                while isinstance(parent := tree.parents[use], ast.Attribute | ast.Subscript) and parent.value is use:
                    if not isinstance(getattr(parent, "slice", ast.Constant(0)), ast.Constant):
                        break
                    use = parent
                uses.append(use)
    return uses


def seen_by_task(call: ast.Call) -> list[ast.expr]:
    """The arguments, of a call that makes a task, that its code can get at."""
    if last_name(call).endswith(_RUN_BY_AIRFLOW):
        return [*call.args, *(word.value for word in call.keywords if word.arg in _SEEN_BY_CALLABLE)]
    return [*call.args, *(word.value for word in call.keywords if word.arg not in _SCHEDULING_KEYWORDS)]


def _sources_of_name(tree: Tree, scope: ast.AST, name: str, depth: int = 0) -> Iterator[_Step]:
    bindings = bindings_of(tree)
    binders = bindings.binders(scope, name)
    for binder in binders:
        is_target = isinstance(binder, ast.Name | ast.Attribute | ast.Subscript)
        yield tree, value_given(tree, binder) if is_target else binder
        if isinstance(binder, ast.Subscript):
            yield tree, binder.slice
        if len(binders) > 1 or isinstance(binder, ast.Call):  # with one binding, no condition picks the value
            yield from ((tree, guard) for guard in guards(tree, binder))
    if not binders and depth < len(user_files):
        for statement in bindings.star_imports:
            if other := _imported_tree(tree, statement):
                yield from _sources_of_name(other, other.module, name, depth + 1)


def _entry(value: ast.AST | None, key: object) -> ast.AST | None:
    """One value of a dictionary that is written out, or else all of it."""
    if isinstance(value, ast.Dict) and all(isinstance(each, ast.Constant) for each in value.keys):
        return {getattr(each, "value", None): item for each, item in zip(value.keys, value.values, strict=True)}.get(
            key
        )
    return value


def _sources_of_import(tree: Tree, alias: ast.alias) -> Iterator[_Step]:
    statement = tree.parents[alias]
    if isinstance(statement, ast.ImportFrom) and (other := _imported_tree(tree, statement)):
        yield from _sources_of_name(other, other.module, alias.name)


def _imported_tree(tree: Tree, statement: ast.ImportFrom) -> Tree | None:
    with suppress(ImportError):
        package = user_globals.get(tree.path, {}).get("__package__")
        return _tree_of_module(sys.modules.get(resolve_name("." * statement.level + (statement.module or ""), package)))
    return None


def _tree_of_module(module: object) -> Tree | None:
    path = vars(module).get("__file__") if type(module) is ModuleType else None
    return tree_of(path) if path in user_files else None


def _sources_of_parameter(tree: Tree, parameter: ast.arg) -> Iterator[_Step]:
    signature = tree.parents[parameter]
    function = tree.parents[signature]
    assert isinstance(signature, ast.arguments)
    yield tree, default_for(parameter, signature)
    name = getattr(function, "name", "")
    name = getattr(tree.parents[function], "name", name) if name in _CONSTRUCTORS else name
    for caller in (tree_of(path) for path, source in user_files.items() if name and f"{name}(".encode() in source):
        for call in caller.calls_by_name.get(name, ()):
            yield from ((caller, argument) for argument in arguments_for(parameter, signature, call))
            if (
                parameter.arg == "self"
                and isinstance(call.func, ast.Attribute)
                and last_name(call.func.value) != "super"
            ):
                yield caller, call.func.value


def _namespace(tree: Tree, node: ast.AST) -> tuple[Tree, ast.AST] | None:
    """The project's module or class that a dotted name stands for."""
    value = _value_of(tree, node)
    if other := _tree_of_module(value):
        return other, other.module
    if issubclass(type(value), type) and (other := _tree_of_module(sys.modules.get(value.__module__))):
        for binder in bindings_of(other).binders(other.module, getattr(value, "__name__", "")):
            if isinstance(binder, ast.ClassDef) and not binder.bases:
                return other, binder
    return None


def _value_of(tree: Tree, node: ast.AST) -> object:
    if isinstance(node, ast.Name) and bindings_of(tree).owner(node, node.id) is tree.module:
        return user_globals.get(tree.path, {}).get(node.id)
    if isinstance(node, ast.Attribute) and type(holder := _value_of(tree, node.value)) is ModuleType:
        return vars(holder).get(node.attr)
    return None


def traces_of_attribute(holder: object, name: str) -> list[Trace]:
    """For a module that a task imports itself, where no global leads to it."""
    tree = _tree_of_module(holder) if world.trail else None
    steps = _sources_of_name(tree, tree.module, name) if tree else ()
    return [trace for other, node in steps if node for trace in traces_of(other, [node])]
