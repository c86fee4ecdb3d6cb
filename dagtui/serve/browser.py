"""One browser's visit, through textual-serve's bridge between a WebSocket and a Textual app."""

import asyncio
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from dagtui.serve.door import CRASHED, RESET_TERMINAL, Door, Farewell, Seat
from dagtui.serve.visit import Size, Visit, explorer_for, sensible

_GOODBYE_SECONDS = 2.0


class _Bridge(AppService):
    """It is handed a process, since its own would get a shell and the host's whole environment."""

    def __init__(self, socket: web.WebSocketResponse, explorer: Process) -> None:
        super().__init__(
            "",
            write_bytes=socket.send_bytes,
            write_str=socket.send_str,
            close=_nothing,
            download_manager=DownloadManager(),
        )
        self._process, self._stdin = explorer, explorer.stdin

    async def on_meta(self, data: bytes) -> None:
        """No downloads, and no opening of links."""


async def _nothing() -> None:
    return None


async def attend(socket: web.WebSocketResponse, size: Size, address: str, visit: Visit, door: Door) -> None:
    settings = {
        "TEXTUAL_DRIVER": "textual.drivers.web_driver:WebDriver",
        "TEXTUAL_COLOR_SYSTEM": "truecolor",
        "COLUMNS": str(size[0]),
        "ROWS": str(size[1]),
    }
    with suppress(ConnectionError, TimeoutError):
        try:
            with door.seat(address) as seat:
                async with explorer_for(visit, settings, PIPE, PIPE, PIPE) as explorer:
                    bridge = _Bridge(socket, explorer)
                    await seat.stay_until(_pass_screen(bridge, explorer), _pass_keys(socket, bridge, seat))
            words = ""
        except Farewell as farewell:
            words = str(farewell)
        async with asyncio.timeout(_GOODBYE_SECONDS):
            await socket.send_bytes(f"{RESET_TERMINAL}{words}\r\n".encode())
            await socket.close()


async def _pass_screen(bridge: _Bridge, explorer: Process) -> None:
    await bridge.run()
    task = asyncio.current_task()
    if task and not task.cancelling() and explorer.stdout and explorer.stdout.at_eof() and await explorer.wait():
        raise Farewell(CRASHED)


async def _pass_keys(socket: web.WebSocketResponse, bridge: _Bridge, seat: Seat) -> None:
    async for message in socket:
        match _parsed(message.data) if message.type is WSMsgType.TEXT else None:
            case ["stdin", str(keys)]:
                seat.note_input()
                await bridge.send_bytes(keys.encode())
            case ["resize", {"width": int(columns), "height": int(rows)}]:
                await bridge.set_terminal_size(*sensible(columns, rows))
            case ["focus"]:
                await bridge.focus()
            case ["blur"]:
                await bridge.blur()


def _parsed(text: str) -> Any:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text)
    return None
