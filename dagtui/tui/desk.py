"""What an action may use: the session, the pane that has the keys, and two kinds of dialog."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from dagtui.tui.state.session import Session, Setup

Act: TypeAlias = Callable[["Desk"], None]
"""It may raise UsageError, whose message is then shown."""


class Option(NamedTuple):
    label: str
    act: Act
    note: str = ""


class Field(NamedTuple):
    label: str
    value: str = ""
    hint: str = ""


class Steerable(Protocol):
    def move(self, dx: int, dy: int) -> None: ...
    def page(self, direction: int) -> None: ...
    def pan(self, dx: int, dy: int) -> None: ...
    def activate(self) -> None: ...


class Desk(Protocol):
    session: Session

    @property
    def pane(self) -> Steerable: ...

    def perform(self, act: Act) -> None:
        """Run an action, and show what it did."""

    def pick(self, title: str, options: Sequence[Option]) -> None:
        """Offer a list that typing narrows."""

    def ask(self, title: str, fields: Sequence[Field], submit: Callable[..., None]) -> None:
        """`submit` gets each field's text. If it raises UsageError, the form stays open and shows why."""

    def next_pane(self, step: int) -> None: ...
    def show_help(self) -> None: ...
    def explore(self, setup: Setup) -> None: ...
    def leave(self) -> None: ...
    def switch_theme(self) -> None: ...
    def run_program(self, command: list[str]) -> None: ...
    def suspend(self) -> None: ...
    def save_picture(self) -> Path: ...
