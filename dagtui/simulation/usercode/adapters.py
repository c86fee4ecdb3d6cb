"""What an unknown becomes where Python needs a real class or function."""

import sys
from abc import ABCMeta
from functools import wraps
from types import FunctionType
from typing import Any

from dagtui.model.doubts import Doubt, DoubtKind
from dagtui.simulation.usercode.frames import user_files
from dagtui.simulation.usercode.unknown import Unknown, meet
from dagtui.simulation.usercode.watch import watch
from dagtui.simulation.usercode.world import world


def inherited(owner: object, name: str, doubt: Doubt) -> Any:
    """For `__getattr__`: what the missing base class may have had. Only users' code is told that it exists."""
    if name.startswith("__") or sys._getframe(2).f_code.co_filename not in user_files:
        raise AttributeError(name, name=name, obj=owner)
    meet(doubt)
    return Unknown(doubt)


class _OpenClass(ABCMeta):
    _dagtui_doubt: Doubt

    def __getattr__(cls, name: str) -> Any:
        return inherited(cls, name, cls._dagtui_doubt)


class UnknownBase(metaclass=_OpenClass):
    """Stands for a base class that is not loaded. It may change any field, so an instance counts as unknown."""

    _dagtui_doubt = Doubt(DoubtKind.PACKAGE, "a base class")

    def __new__(cls, /, *arguments: object, **keywords: object) -> Any:
        meet(cls._dagtui_doubt)
        return super().__new__(cls)

    def __init__(self, /, *arguments: object, **keywords: object) -> None:
        vars(self).update(keywords)

    def __init_subclass__(cls, **settings: object) -> None:
        super().__init_subclass__()

    def __class_getitem__(cls, parameters: object) -> type:
        return cls

    def __getattr__(self, name: str) -> Any:
        return inherited(self, name, self._dagtui_doubt)


def base_class(doubt: Doubt) -> type:
    return _OpenClass(doubt.name.rpartition(".")[2], (UnknownBase,), {"_dagtui_doubt": doubt})


def exception_class(doubt: Doubt) -> type:
    def accept_anything(self: Exception, /, *arguments: object, **keywords: object) -> None:
        Exception.__init__(self, *arguments)

    def attribute(self: Exception, name: str) -> Any:
        return inherited(self, name, doubt)

    module, _, name = doubt.name.rpartition(".")
    return type(name, (Exception,), {"__init__": accept_anything, "__getattr__": attribute, "__module__": module})


def decorate(target: Any, doubt: Doubt) -> Any:
    """Under an unknown decorator a function still runs, and its result is assumed to be left alone."""
    if not isinstance(target, FunctionType):
        return target

    @wraps(target)
    def decorated(*arguments: object, **keywords: object) -> object:
        if not world.loading:
            watch.note(doubt)
        try:
            return target(*arguments, **keywords)
        except (TypeError, AttributeError):
            watch.note(doubt, spoils=True)  # the decorator may have supplied or converted an argument
            raise

    return decorated
