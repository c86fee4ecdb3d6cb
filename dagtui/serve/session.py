"""One SSH session: an explorer on a pseudo-terminal, and nothing else."""

import asyncio
import re
import signal
from contextlib import suppress
from typing import TypeAlias

import asyncssh

from dagtui.serve.door import CRASHED, RESET_TERMINAL, Door, Farewell, Seat
from dagtui.serve.terminal import Terminal
from dagtui.serve.visit import Visit, explorer_for, sensible

Session: TypeAlias = asyncssh.SSHServerProcess[bytes]

COLOUR_SETTINGS = ("COLORTERM", "NO_COLOR")  # all that a client may set
_PLAIN_WORD = re.compile(r"[\w.+-]{1,40}", re.ASCII)


async def attend(session: Session, visit: Visit, door: Door) -> None:
    try:
        if session.command is not None or session.subsystem is not None:
            raise Farewell("This server offers the dagtui explorer and nothing else. Connect without a command.")
        if session.term_type is None:
            raise Farewell("The explorer needs a terminal. Connect with `ssh -t`.")
        with door.seat(session.get_extra_info("peername")[0]) as seat:
            await _explore(session, visit, seat)
    except Farewell as farewell:
        with suppress(ConnectionError):
            session.stderr.write(f"{farewell}\r\n".encode())
        session.exit(1)
    except (ConnectionError, asyncssh.Error):
        session.close()
    else:
        session.exit(0)


async def _explore(session: Session, visit: Visit, seat: Seat) -> None:
    claimed = {"TERM": session.term_type} | {name: session.env.get(name) for name in COLOUR_SETTINGS}
    settings = {name: value for name, value in claimed.items() if value and _PLAIN_WORD.fullmatch(value)}
    with Terminal(sensible(*session.term_size[:2])) as terminal:
        async with explorer_for(visit, settings, terminal.slave, terminal.slave, terminal.slave) as explorer:
            try:
                await seat.stay_until(
                    explorer.wait(),
                    session.wait_closed(),
                    _pass_screen(terminal, session),
                    _pass_keys(session, terminal, explorer, seat),
                )
            finally:
                with suppress(ConnectionError):
                    while rest := terminal.read_now():
                        session.stdout.write(rest)
                    if explorer.returncode != 0:
                        session.stdout.write(RESET_TERMINAL.encode())
            if explorer.returncode:
                raise Farewell(CRASHED)


async def _pass_screen(terminal: Terminal, session: Session) -> None:
    while True:
        session.stdout.write(await terminal.read())
        await session.stdout.drain()  # a slow link holds the explorer back, and nothing piles up here


async def _pass_keys(session: Session, terminal: Terminal, explorer: asyncio.subprocess.Process, seat: Seat) -> None:
    while not session.stdin.at_eof():
        try:
            keys = await session.stdin.read(4096)
        except asyncssh.TerminalSizeChanged as change:
            terminal.resize(sensible(change.width, change.height))
            explorer.send_signal(signal.SIGWINCH)
        except (asyncssh.SignalReceived, asyncssh.BreakReceived):
            continue
        else:
            seat.note_input()
            await terminal.write(keys)
