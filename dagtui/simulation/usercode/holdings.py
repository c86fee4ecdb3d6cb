"""Finds the unknowns, made at import, that a task's code can keep without any method of theirs being called."""

import ast
import inspect
from collections.abc import Iterator
from types import FunctionType, ModuleType

from dagtui.model.doubts import Source
from dagtui.simulation.usercode import origins
from dagtui.simulation.usercode.adapters import UnknownBase
from dagtui.simulation.usercode.bindings import bindings_of, default_for
from dagtui.simulation.usercode.fate import Fate, Tracker
from dagtui.simulation.usercode.frames import user_files
from dagtui.simulation.usercode.reach import Reach, attributes_of, closure_of, has_open_attributes, is_users, items_of
from dagtui.simulation.usercode.syntax import Tree, tree_of
from dagtui.simulation.usercode.trail import Trace
from dagtui.simulation.usercode.unknown import first_doubt, is_unknown

_ABSENT = object()


class Holdings:
    def __init__(self, reach: Reach, roots: tuple[object, ...]) -> None:
        self._reach, self._roots = reach, roots
        self._operators = [root for root in roots if has_open_attributes(root)]

    def traces(self, made_at: Source | None) -> Iterator[Trace]:
        for root in self._roots:
            if not has_open_attributes(root):
                yield from self._inside(root)
        if made_at and made_at.file in user_files and self._reach.functions:
            yield from _passed_at(tree_of(made_at.file), made_at.line)
        for function in self._reach.functions:
            yield from self._kept_by(function)

    def _kept_by(self, function: FunctionType) -> Iterator[Trace]:
        tree = tree_of(function.__code__.co_filename)
        definition = tree.definition_of(function.__code__)
        body = getattr(definition, "body", definition)
        for node in (inner for part in (body if isinstance(body, list) else [body]) for inner in ast.walk(part)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                for start, source, value in self._values_of(function, tree, definition, node):
                    yield from self._through(function, tree, start, source, value)

    def _values_of(
        self, function: FunctionType, tree: Tree, definition: ast.AST, node: ast.Name
    ) -> Iterator[tuple[ast.AST, ast.AST | list[Trace], object]]:
        """What a name may hold from before the task: where it is used, what it was made from, and the value."""
        owner = bindings_of(tree).owner(node, node.id)
        if owner is not definition and definition not in tree.ancestors(owner):
            names = function.__globals__ if owner is tree.module else closure_of(function)
            if node.id in names:
                use, value = _follow(tree, node, names[node.id])
                yield use, use, value
            return
        for binder in bindings_of(tree).binders(owner, node.id):
            if isinstance(binder, ast.alias):
                for module in self._reach.imported:
                    is_whole = isinstance(tree.parents[binder], ast.Import)
                    use, value = _follow(tree, node, module if is_whole else vars(module).get(binder.name))
                    name = getattr(use, "attr", binder.name)
                    yield use, origins.traces_of_attribute(module, name), value
            elif isinstance(binder, ast.arg) and binder.arg == "self":
                for operator in self._operators:
                    use, value = _follow(tree, node, operator)
                    if use is not node:
                        yield use, [], value
            elif isinstance(binder, ast.arg) and owner is definition:
                signature = tree.parents[binder]
                if isinstance(signature, ast.arguments) and (default := default_for(binder, signature)):
                    parameter = inspect.signature(function, follow_wrapped=False).parameters.get(node.id)
                    yield node, default, parameter.default if parameter else None

    def _through(
        self, function: FunctionType, tree: Tree, use: ast.AST, source: ast.AST | list[Trace], value: object
    ) -> Iterator[Trace]:
        is_code = type(value) in (FunctionType, ModuleType) or issubclass(type(value), type)
        if is_code and not (isinstance(source, ast.Name) and _is_assigned(tree, source)):
            return  # the walk goes into it
        if is_unknown(value) and _is_operated_on(tree, use):
            return  # the unknown sees this use itself, and only if it happens
        traces = [*self._inside(value), *(source if isinstance(source, list) else origins.traces_of(tree, [source]))]
        if traces:
            fate = Tracker(tree, lambda name: is_unknown(function.__globals__.get(name))).fate(use)
            is_kept = fate > (Fate.DROPPED if is_unknown(value) else Fate.LOGGED)
            yield from (Trace(doubt, spoils and is_kept) for doubt, spoils in traces)

    def _inside(self, value: object) -> Iterator[Trace]:
        pending, seen = [value], set()
        while pending:
            item = pending.pop()
            if is_unknown(item) or issubclass(type(item), str):
                if doubt := first_doubt(item):
                    yield Trace(doubt, spoils=True)
            elif id(item) not in seen:
                seen.add(id(item))
                pending += items_of(item)
                if issubclass(type(item), UnknownBase):
                    yield Trace(item._dagtui_doubt, spoils=True)  # type: ignore[attr-defined]
                elif has_open_attributes(item):
                    names = self._reach.names
                    pending += (v for name, v in attributes_of(item).items() if name in names or self._reach.reflects)


def _is_operated_on(tree: Tree, use: ast.AST) -> bool:
    match tree.parents[use]:
        case ast.Attribute(value=operand) | ast.Subscript(value=operand) | ast.Call(func=operand):
            return operand is use
    return False


def _is_assigned(tree: Tree, name: ast.Name) -> bool:
    """`check = strict if prod else lenient`: which function it is may hang on an unknown."""
    bindings = bindings_of(tree)
    binders = bindings.binders(bindings.owner(name, name.id), name.id)
    return len(binders) > 1 or any(isinstance(binder, ast.Name) for binder in binders)


def _follow(tree: Tree, node: ast.AST, value: object) -> tuple[ast.AST, object]:
    """Go on along `name.attribute["key"]`, as far as can be done without running code."""
    while not is_unknown(value):
        found = _ABSENT
        match parent := tree.parents[node]:
            case ast.Attribute(attr=name) if _is_namespace(value):
                found = inspect.getattr_static(value, name, _ABSENT)
                if hasattr(type(found), "__get__") and type(value) is not ModuleType:
                    break  # a method or a property, which may use any of the object
            case ast.Subscript(slice=ast.Constant(value=key)) if type(value) is dict and parent.value is node:
                found = value.get(key, _ABSENT)
        if found is _ABSENT:
            break
        node, value = parent, found
    return node, value


def _is_namespace(value: object) -> bool:
    is_module_or_class = type(value) is ModuleType or issubclass(type(value), type)
    return is_users(value) if is_module_or_class else has_open_attributes(value)


def _passed_at(tree: Tree, line: int) -> list[Trace]:
    """What went into the arguments of the call that made the task."""
    calls = [call for call in tree.calls_by_line.get(line, ()) if not isinstance(tree.parents[call], ast.keyword)]
    named = [call for call in calls if any(word.arg == "task_id" for word in call.keywords)]
    parts = [part for call in named or calls for part in origins.seen_by_task(call)]
    return origins.traces_of(tree, parts)
