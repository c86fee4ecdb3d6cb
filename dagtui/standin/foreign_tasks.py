"""Operators and task groups from packages that are not loaded."""

import re
from functools import cache
from typing import Any

from dagtui.model.doubts import Doubt, DoubtKind
from dagtui.simulation.usercode.adapters import inherited

_OPERATOR_NAME = re.compile(r"[A-Z]\w*(Operator|Sensor)(Async|V\d+)?$")
_BRANCH = re.compile(r"(^|[a-z0-9A-Z])Branch(?=[A-Z])")
_VERSION_CONTROL = re.compile(r"Git|Create|Delete|Merge|Repo")  # where a branch is a thing, not a choice
_GATE = re.compile(r"ShortCircuit|Approval|Skip(?=[A-Z])")


def is_operator_name(name: str) -> bool:
    return bool(_OPERATOR_NAME.match(name))


@cache
def operator_class(path: str) -> Any:
    """Its name tells whether it waits, decides or only works."""
    from dagtui.standin.deciders import ExternalBranch, ExternalGate, ExternalSensor
    from dagtui.standin.operators.base import ExternalOperator

    module, _, name = path.rpartition(".")
    doubt = Doubt(DoubtKind.EXTERNAL, name)
    base: type = ExternalOperator
    if _BRANCH.search(name) and not _VERSION_CONTROL.search(name):
        base = ExternalBranch
    elif _GATE.search(name):
        base = ExternalGate
    elif "Sensor" in name or ".sensors" in module:
        base = ExternalSensor

    def attribute(owner: object, attribute: str) -> Any:
        return inherited(owner, attribute, doubt)

    return _open_metaclass(type(base))(name, (base,), {"__module__": module, "__getattr__": attribute})


@cache
def _open_metaclass(metaclass: type) -> type:
    def attribute(owner: type, attribute: str) -> Any:
        return inherited(owner, attribute, Doubt(DoubtKind.EXTERNAL, owner.__name__))

    return type("ForeignOperatorClass", (metaclass,), {"__getattr__": attribute})


def foreign_group(path: str, keywords: dict[str, Any]) -> Any:
    return None
