"""The explorer's screen: it lays out the panes, and runs the actions."""

import subprocess
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.keys import _character_to_key
from textual.screen import Screen
from textual.theme import Theme
from textual.timer import Timer

from dagtui.model.errors import DagtuiError, UsageError
from dagtui.tui import styles
from dagtui.tui.actions.table import ALL_ACTIONS, allowed
from dagtui.tui.background.crew import Crew
from dagtui.tui.desk import Act, Field, Option
from dagtui.tui.layout import BARS_ABOVE, BARS_BELOW, LOWER_PANES, UPPER_PANES, arrange, reachable
from dagtui.tui.panes.base import Canvas, Pane
from dagtui.tui.state import playback
from dagtui.tui.state.session import Setup
from dagtui.tui.state.touring import start_session


class Workbench(Screen[None]):
    # With priority, keys are acted on in the order typed, even when one of them opens a dialog.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(_character_to_key(key) if len(key) == 1 else key, f"run({number})", action.title, priority=True)
        for number, action in enumerate(ALL_ACTIONS)
        for key in action.keys.split()
    ]

    def __init__(self, crew: Crew) -> None:
        super().__init__()
        self.crew, self.session = crew, crew.session
        self.canvases: dict[type[Canvas], Canvas] = {}
        self._was_ascii = self.session.view.ascii_only
        self._beat: Timer | None = None
        self._opening: Awaitable[object] | None = None

    def compose(self) -> ComposeResult:
        self.crew.handover.attach(self.app.call_later)
        self.canvases = {kind: kind(self) for kind in (*BARS_ABOVE, *UPPER_PANES, *LOWER_PANES, *BARS_BELOW)}
        self._upper = Horizontal(*(self.canvases[kind] for kind in UPPER_PANES))
        arrange(self.session, self.canvases, self._upper, self.app.size)
        yield from (self.canvases[kind] for kind in BARS_ABOVE)
        yield self._upper
        yield from (self.canvases[kind] for kind in (*LOWER_PANES, *BARS_BELOW))

    def on_mount(self) -> None:
        self.session.listeners.append(self._sync)
        self.call_after_refresh(self.crew.start_the_rest)

    def on_unmount(self) -> None:
        self.crew.close()

    def on_resize(self, event: events.Resize) -> None:
        self._sync()

    def _sync(self) -> None:
        arrange(self.session, self.canvases, self._upper, self.app.size)
        for canvas in self.canvases.values():
            canvas.sync()
        if self.session.view.ascii_only != self._was_ascii:  # lines that did not change still need the other filter
            self._was_ascii = self.session.view.ascii_only
            for canvas in self.canvases.values():
                canvas.refresh()
        if self.session.playing and not self._beat:
            self._beat = self.set_timer(playback.tick_seconds(self.session.speed), self._tick)

    def _tick(self) -> None:
        self._beat = None
        if self.session.playing:
            playback.tick(self.session)
            self.session.changed()

    def action_run(self, number: int) -> None:
        action = ALL_ACTIONS[number]
        self.perform(action.act if allowed(self.session, action) else _refuse)

    async def finish_opening(self) -> None:
        if self._opening:
            opening, self._opening = self._opening, None
            await opening

    def perform(self, act: Act) -> None:
        self.session.message = ""
        try:
            act(self)
        except DagtuiError as error:
            self.session.message = str(error)
        self.session.changed()

    @property
    def pane(self) -> Pane:
        panes = [canvas for canvas in self.canvases.values() if isinstance(canvas, Pane)]
        return next(pane for pane in panes if pane.has_keys)

    def next_pane(self, step: int) -> None:
        names, view = reachable(self.session, self.app.size), self.session.view
        view.pane = names[(names.index(view.pane) + step) % len(names)]

    def pick(self, title: str, options: Sequence[Option]) -> None:
        from dagtui.tui.dialogs.picker import Picker

        self._open(Picker(self, title, options))

    def ask(self, title: str, fields: Sequence[Field], submit: Callable[..., None]) -> None:
        from dagtui.tui.dialogs.form import Form

        self._open(Form(self, title, fields, submit))

    def show_help(self) -> None:
        from dagtui.tui.dialogs.help import Help

        self._open(Help(self))

    def explore(self, setup: Setup) -> None:
        self._open(Workbench(Crew(start_session(setup))))

    def _open(self, screen: Screen[None]) -> None:
        self.session.playing = False
        self._opening = self.app.push_screen(screen)

    def leave(self) -> None:
        if any(isinstance(screen, Workbench) and screen is not self for screen in self.app.screen_stack):
            self.app.pop_screen()
        else:
            self.app.exit()

    def switch_theme(self) -> None:
        colours: dict[str, Any] = styles.LIGHT_COLOURS
        self.app.register_theme(Theme(styles.LIGHT_THEME, dark=False, **colours))
        self.app.theme = styles.LIGHT_THEME if self.app.current_theme.dark else styles.DARK_THEME

    def run_program(self, command: list[str]) -> None:
        failure = None
        try:
            with self.app.suspend():
                try:
                    subprocess.run(command, check=False)
                except (OSError, KeyboardInterrupt) as error:  # the screen comes back only if the block ends well
                    failure = error
        except SuspendNotSupported as error:
            raise UsageError("An editor cannot be opened here.") from error
        if isinstance(failure, OSError):
            raise UsageError(f"{command[0]} cannot be started: {failure.strerror}. Set $EDITOR.")

    def suspend(self) -> None:
        self.app.action_suspend_process()

    def save_picture(self) -> Path:
        try:
            return Path(self.app.save_screenshot())
        except OSError as error:
            raise UsageError(f"The screenshot cannot be saved: {error.strerror}.") from error


def _refuse(desk: object) -> None:
    raise UsageError("Sorry, visitors cannot do that.")
