"""Lets a load go on past a place that failed only because of an unknown.

An unknown cannot pass for a number in C code, or be found in a dictionary. When that stops a load, the place is
pardoned and the file is loaded again: there, and only there, a failure now gives an unknown.
"""

import ast
import builtins
import re
import traceback
from collections.abc import Callable
from types import CodeType
from typing import Any

from dagtui.model.doubts import Doubt, DoubtKind
from dagtui.simulation.usercode.adapters import UnknownBase
from dagtui.simulation.usercode.bindings import guards
from dagtui.simulation.usercode.frames import user_files
from dagtui.simulation.usercode.origins import traces_of
from dagtui.simulation.usercode.syntax import Span, Tree, last_name, span_at, span_of, tree_of
from dagtui.simulation.usercode.trail import Trace
from dagtui.simulation.usercode.unknown import Unknown, first_doubt, meet
from dagtui.simulation.usercode.watch import Interrupted
from dagtui.simulation.usercode.world import world

_OTHER_WAY = -1
_HOOK = "__dagtui_pardons__"
_UNWRAPPABLE = (ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)
_NEVER_PARDONED = (SyntaxError, ImportError, MemoryError, RecursionError)
_CAN_BE_UNSET = (DoubtKind.ENVIRONMENT, DoubtKind.VARIABLE)
_TYPE_NAMES = re.compile(r"\b(Unknown|Placeholder)\b")


class Pardons:
    errors = (Exception, SystemExit, Interrupted)

    def __init__(self) -> None:
        self._doubts: list[Doubt] = []
        self._places: dict[str, dict[tuple[type, Span], int]] = {}  # each with its index in `_doubts`

    def reset(self) -> None:
        self._places.clear()
        setattr(builtins, _HOOK, self)

    def grant(self, error: BaseException) -> bool:
        """Whether an unknown is behind the error. If so, the next load gets further."""
        if not (place := _failed_node(error)):
            return False
        tree, node = place
        if isinstance(error, ImportError):
            return self._take_other_way(tree, node)
        if not self._is_pardonable(error):
            return False
        traces = _causes(error, tree, node)
        if doubt := next((trace.doubt for trace in traces if trace.spoils), None):
            places = self._places.setdefault(tree.path, {})
            if (type(node), span_of(node)) in places and isinstance(node, ast.expr):
                # What failed is the use of its value, as by `while` or `for`, which newer Pythons put on the value.
                node = _wrappable(tree, tree.parents[node])
            if (type(node), span_of(node)) not in places:
                places[type(node), span_of(node)] = len(self._doubts)
                self._doubts.append(doubt)
                return True
        unset = {(doubt.kind, doubt.name) for doubt, _ in traces if doubt.kind in _CAN_BE_UNSET} - world.required
        world.required |= unset
        return bool(unset)

    def _take_other_way(self, tree: Tree, node: ast.AST) -> bool:
        """An unknown answered a test, such as of a version, with a guess that led to an import that cannot work."""
        for outer in tree.ancestors(node):
            if isinstance(outer, ast.If) and any(trace.spoils for trace in traces_of(tree, [outer.test])):
                places = self._places.setdefault(tree.path, {})
                is_new = (ast.If, span_of(outer)) not in places
                places[ast.If, span_of(outer)] = _OTHER_WAY
                return is_new
        return False

    def compile(self, path: str, source: bytes) -> CodeType | None:
        if path not in self._places:
            return None
        module = _Wrapper(self._places[path]).visit(ast.parse(source))
        return compile(ast.fix_missing_locations(module), path, "exec", dont_inherit=True)

    def attempt(self, index: int, expression: Callable[[], object]) -> object:
        try:
            return expression()
        except self.errors as error:
            return self.absorb(index, error)

    def absorb(self, index: int, error: BaseException, lost_statements: bool = False) -> object:
        if not world.loading or not self._is_pardonable(error):
            raise error
        doubt = _doubt_of(error) or self._doubts[index]
        meet(doubt)
        if lost_statements or _came_from_standin(error):
            world.trail.shaping[doubt] = None
        return Unknown(doubt)

    def _is_pardonable(self, error: BaseException) -> bool:
        out_of_time = isinstance(error, Interrupted) and error.doubt.kind is DoubtKind.BUDGET
        return isinstance(error, self.errors) and not out_of_time and not isinstance(error, _NEVER_PARDONED)


pardons = Pardons()


def _failed_node(error: BaseException) -> tuple[Tree, ast.expr | ast.stmt] | None:
    entry, innermost = error.__traceback__, None
    while entry:
        innermost = entry if entry.tb_frame.f_code.co_filename in user_files else innermost
        entry = entry.tb_next
    if innermost is None:
        return None
    code = innermost.tb_frame.f_code
    tree = tree_of(code.co_filename)
    node = tree.node_at(span_at(code, innermost.tb_lasti))
    if node is None:
        return None
    is_assertion = isinstance(error, AssertionError) and isinstance(tree.parents[node], ast.Assert)
    return tree, _wrappable(tree, tree.parents[node] if is_assertion else node)


def _wrappable(tree: Tree, node: ast.AST) -> ast.expr | ast.stmt:
    """The nearest expression, or else statement, that can be pardoned as a whole."""
    outward = [each for each in (node, *tree.ancestors(node)) if isinstance(each, ast.expr | ast.stmt)]
    nearest = outward[0]
    is_target = not isinstance(getattr(nearest, "ctx", ast.Load()), ast.Load)
    is_decorator = nearest in getattr(tree.parents[nearest], "decorator_list", ())
    if is_target or is_decorator or any(isinstance(inner, _UNWRAPPABLE) for inner in ast.walk(nearest)):
        return next(each for each in outward if isinstance(each, ast.stmt))
    return nearest


def _doubt_of(error: BaseException) -> Doubt | None:
    return error.doubt if isinstance(error, Interrupted) else first_doubt(error.args)


def _causes(error: BaseException, tree: Tree, node: ast.expr | ast.stmt) -> list[Trace]:
    if doubt := _doubt_of(error):
        return [Trace(doubt, spoils=True)]
    if _came_from_standin(error) and not (_TYPE_NAMES.search(str(error)) or "None" in str(error)):
        return []  # Airflow refuses it whatever the value is
    is_deliberate = isinstance(node, ast.Raise | ast.Assert) or last_name(node) in ("exit", "quit")
    parts: list[Any] = list(ast.iter_child_nodes(node)) if isinstance(node, ast.ClassDef) else [node]
    if isinstance(error, NameError):
        parts += (guard for each in tree.nodes if last_name(each) == error.name for guard in guards(tree, each))
    traces = traces_of(tree, [*parts, *(guards(tree, node) if is_deliberate else ())])
    if any(trace.spoils for trace in traces):
        return traces
    is_about_one = not is_deliberate and isinstance(error, TypeError) and _TYPE_NAMES.search(str(error))
    doubt = _unknown_in_frame(error, node) or (world.trail.latest if is_about_one else None)
    return [Trace(doubt, spoils=True)] if doubt else traces


def _unknown_in_frame(error: BaseException, node: ast.AST) -> Doubt | None:
    """An unknown in a variable that the failed node reads."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename in user_files]
    variables = frames[-1].f_globals | dict(frames[-1].f_locals)
    names = (inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name))
    values: list[Any] = [variables.get("self" if name == "super" else name) for name in names]
    kinds = (value if issubclass(type(value), type) else type(value) for value in values)
    return first_doubt(values) or next((kind._dagtui_doubt for kind in kinds if issubclass(kind, UnknownBase)), None)


def _came_from_standin(error: BaseException) -> bool:
    passed = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(name.startswith("dagtui.standin") for name in passed[-3:])


class _Wrapper(ast.NodeTransformer):
    def __init__(self, places: dict[tuple[type, Span], int]) -> None:
        self._places = places

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if (
            not isinstance(node, ast.expr | ast.stmt)
            or (index := self._places.get((type(node), span_of(node)))) is None
        ):
            return node
        if isinstance(node, ast.expr):
            return _attempted(index, node)
        if isinstance(node, ast.If) and index == _OTHER_WAY:
            node.test = ast.copy_location(ast.UnaryOp(ast.Not(), node.test), node.test)
            return node
        if isinstance(node, ast.For):
            node.iter = _attempted(
                index, ast.copy_location(ast.List([ast.Starred(node.iter, ast.Load())], ast.Load()), node)
            )
        bound = [
            inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)
        ]
        is_block = isinstance(node, ast.For | ast.While | ast.With | ast.If | ast.Try)
        names = [] if is_block else [node.name] if isinstance(node, ast.ClassDef | ast.FunctionDef) else bound
        absorb = "".join(f"{name} = " for name in names) + f"{_HOOK}.absorb({index}, _dagtui_error, {is_block})"
        attempt = _template(f"try: pass\nexcept {_HOOK}.errors as _dagtui_error: {absorb}", node)
        attempt.body = [node]
        return attempt


def _attempted(index: int, expression: ast.expr) -> Any:
    call = _template(f"{_HOOK}.attempt({index}, lambda: 0)", expression).value
    call.args[1].body = expression
    return call


def _template(source: str, place: ast.AST) -> Any:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement
