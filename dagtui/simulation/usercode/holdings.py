"""Finds the unknowns, made at import, that a task's code can keep without any method of theirs being called."""

import ast
import inspect
from collections.abc import Iterator
from types import FunctionType, ModuleType

from dagtui.simulation.usercode import origins
from dagtui.simulation.usercode.adapters import UnknownBase
from dagtui.simulation.usercode.bindings import bindings_of, default_for, names_read_by
from dagtui.simulation.usercode.fate import Fate, Tracker
from dagtui.simulation.usercode.reach import Reach, attributes_of, closure_of, has_open_attributes, is_users, items_of
from dagtui.simulation.usercode.syntax import Tree, last_name, tree_of
from dagtui.simulation.usercode.tables import table_of
from dagtui.simulation.usercode.trail import Trace
from dagtui.simulation.usercode.unknown import first_doubt, is_unknown
from dagtui.simulation.usercode.world import world

_ABSENT = object()


class Holdings:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def traces(self, roots: tuple[object, ...]) -> Iterator[Trace]:
        for root in roots:
            if not has_open_attributes(root):
                yield from self._inside(root)
        names = frozenset(self._reach.names)
        for function in self._reach.functions:
            if (function, names) not in world.trail.traced:
                world.trail.traced[function, names] = list(dict.fromkeys(self._kept_names(function)))
            yield from world.trail.traced[function, names]
        yield from self._kept_attributes()

    def _kept_names(self, function: FunctionType) -> Iterator[Trace]:
        """Through globals, closures, defaults, and the project's modules that it imports."""
        tree = tree_of(function.__code__.co_filename)
        definition = tree.definition_of(function.__code__)
        for node, owner in names_read_by(tree, definition):
            if node.id in ("globals", "eval"):
                yield from self._whole_module(function.__globals__)
            elif tree.is_within(owner, definition):
                for binder in bindings_of(tree).binders(owner, node.id):
                    yield from self._kept_local(function, tree, node, binder)
            elif node.id in (names := function.__globals__ if owner is tree.module else closure_of(function)):
                use, value = _follow(tree, node, names[node.id])
                if (
                    type(value) is ModuleType
                    and is_users(value)
                    and last_name(tree.parents[use]) in ("getattr", "vars")
                ):
                    yield from self._whole_module(vars(value))
                elif not _is_code(value) or (use is node and _is_assigned(tree, node)):
                    yield from self._through(function, use, value, origins.traces_of(tree, [use]))

    def _kept_local(self, function: FunctionType, tree: Tree, node: ast.Name, binder: ast.AST) -> Iterator[Trace]:
        parent = tree.parents[binder]
        if isinstance(binder, ast.alias):
            for module in self._reach.imported:
                use, value = _follow(
                    tree, node, module if isinstance(parent, ast.Import) else vars(module).get(binder.name)
                )
                if not _is_code(value):
                    made_from = origins.traces_of_global(vars(module), getattr(use, "attr", binder.name))
                    yield from self._through(function, use, value, made_from)
        elif (
            isinstance(binder, ast.arg)
            and isinstance(parent, ast.arguments)
            and (default := default_for(binder, parent))
        ):
            parameter = inspect.signature(function, follow_wrapped=False).parameters.get(node.id)
            yield from self._through(
                function, node, parameter and parameter.default, origins.traces_of(tree, [default])
            )

    def _kept_attributes(self) -> Iterator[Trace]:
        """Which object an attribute is read from is not worked out: every use of its name counts."""
        for holder, name, value in self._reach.bindings:
            if type(holder) is dict or _is_code(value):
                continue
            made_from = origins.traces_of_attribute(holder if isinstance(holder, type) else type(holder), name)
            is_bare = not has_open_attributes(value)  # else its own attributes are among the bindings
            if made_from or ((is_bare or isinstance(value, UnknownBase)) and any(self._inside(value))):
                for function in self._reach.functions:
                    tree = tree_of(function.__code__.co_filename)
                    for use in ast.walk(tree.definition_of(function.__code__)):
                        if _reads_attribute(use, name):
                            yield from self._through(function, use, value, made_from)

    def _whole_module(self, names: dict[str, object]) -> Iterator[Trace]:
        for name, value in list(names.items()):
            if not name.startswith("__") and not _is_code(value):
                yield from (*self._inside(value), *origins.traces_of_global(names, name))

    def _through(self, function: FunctionType, use: ast.AST, value: object, made_from: list[Trace]) -> Iterator[Trace]:
        tree = tree_of(function.__code__.co_filename)
        if is_unknown(value) and _is_operated_on(tree, use):
            return  # the unknown sees this use itself, and only if it happens
        if traces := [*self._inside(value), *made_from]:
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
                pending += table.notable if (table := table_of(item)) else items_of(item)
                if issubclass(type(item), UnknownBase):
                    yield Trace(item._dagtui_doubt, spoils=True)  # type: ignore[attr-defined]
                elif has_open_attributes(item):
                    names = self._reach.names
                    pending += (v for name, v in attributes_of(item).items() if name in names or self._reach.reflects)


def _is_code(value: object) -> bool:
    """The walk goes into these."""
    return type(value) in (FunctionType, ModuleType, property, classmethod, staticmethod) or issubclass(
        type(value), type
    )


def _reads_attribute(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Attribute(attr=attribute, ctx=ast.Load()):
            return attribute == name
        case ast.Call(func=ast.Name(id="getattr"), args=[ast.Name(id="self"), wanted, *_]):
            return not isinstance(wanted, ast.Constant) or wanted.value == name
    return False


def _is_operated_on(tree: Tree, use: ast.AST) -> bool:
    match tree.parents[use]:
        case ast.Attribute(value=operand) | ast.Subscript(value=operand) | ast.Call(func=operand):
            return operand is use
    return False


def _is_assigned(tree: Tree, name: ast.Name) -> bool:
    """`check = strict if prod else lenient`: which function it is may hang on an unknown."""
    bindings = bindings_of(tree)
    binders = bindings.binders(bindings.owner(name, name.id), name.id)
    return (
        any(isinstance(each, ast.Name) for each in binders)
        or sum(isinstance(each, ast.stmt | ast.alias) for each in binders) > 1
    )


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
