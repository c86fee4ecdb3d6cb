"""What befalls one call of users' code: the doubts that it meets, and whether its answer can be trusted."""

from typing import NoReturn, Protocol

from dagtui.model.doubts import Doubt, DoubtKind
from dagtui.simulation.usercode.frames import user_source
from dagtui.simulation.usercode.world import world

_MOST_DOUBTS = 20


class Interrupted(BaseException):
    """Ends a call whose answer cannot be known. Its doubt is already in `watch.doubts`."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt.name)
        self.doubt = doubt


class VariableStore(Protocol):
    """The Variables that tasks have set. The scenario's are looked up after these."""

    def read(self, key: str) -> str | None: ...

    def write(self, key: str, value: str | None) -> None:
        """None deletes it."""


class _PlainStore(dict[str, str | None]):
    def read(self, key: str) -> str | None:
        return self.get(key)

    def write(self, key: str, value: str | None) -> None:
        self[key] = value


class Watch:
    __slots__ = ("_answer_is_unknown", "doubts", "hurried", "instance", "variables")

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.instance: tuple[object, ...] | None = None  # a new tuple for each call; None between calls
        self.hurried: object = None  # the instance, if it has only a second chance's time
        self.doubts: list[Doubt] = []  # empty on the clean path
        self.variables: VariableStore = _PlainStore()
        self._answer_is_unknown = False

    @property
    def answer_is_unknown(self) -> bool:
        return self._answer_is_unknown

    def note(self, doubt: Doubt, *, spoils: bool = False) -> None:
        """Record a doubt. One that `spoils` makes the answer unknown, and the first such one leads the list."""
        if world.loading:
            world.trail.record(doubt, spoils)
            return
        leads = spoils and not self._answer_is_unknown
        self._answer_is_unknown |= spoils
        others = [known for known in self.doubts if (known.kind, known.name) != (doubt.kind, doubt.name)]
        if leads:
            self.doubts[:] = [doubt, *others]
        elif len(others) == len(self.doubts) < _MOST_DOUBTS:
            self.doubts.append(doubt)

    def is_spoilt_with(self, doubt: Doubt) -> bool:
        """Whether noting this doubt could add nothing."""
        return self.answer_is_unknown and any(known.name == doubt.name for known in self.doubts)

    def settle(self) -> tuple[tuple[Doubt, ...], bool]:
        """The doubts met since the last call, and whether they make the answer (or the exception) unknown."""
        settled = tuple(self.doubts), self._answer_is_unknown
        self.doubts.clear()
        self._answer_is_unknown = False
        return settled

    def interrupt(self, kind: DoubtKind, name: str) -> NoReturn:
        doubt = Doubt(kind, world.mask(name), user_source())
        self.note(doubt, spoils=True)
        raise Interrupted(doubt)


watch = Watch()
