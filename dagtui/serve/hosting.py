"""Runs a server until the host stops it."""

import asyncio
import os
import secrets
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from dagtui.model.errors import UsageError
from dagtui.serve.addresses import is_loopback, ssh_line, web_link
from dagtui.serve.door import Door
from dagtui.serve.visit import Visit


@dataclass(frozen=True)
class Hosting:
    visit: Visit
    host: str
    port: int
    public: bool
    most_visitors: int
    idle_minutes: float
    announce: Callable[[str], None]  # how to get in
    log: Callable[[str], None]  # who comes and goes

    def over_ssh(self, host_key_file: Path, authorized_keys_file: Path | None) -> None:
        from dagtui.serve import keys, ssh

        key = keys.host_key(host_key_file)
        admitted = keys.authorized_keys(authorized_keys_file) if authorized_keys_file else None
        door = self._door(None if self.public or authorized_keys_file else keys.new_password())
        keys_or_none = f"the keys in {authorized_keys_file}" if authorized_keys_file else "none: anyone may come in"
        facts = {"Password": door.secret} if door.secret else {"Login": keys_or_none}
        facts["Host key"] = key.get_fingerprint()
        server = ssh.listening(self.visit, door, self.host, self.port, key, admitted)
        asyncio.run(self._run(server, lambda port: ssh_line(self.host, port), facts))

    def on_the_web(self) -> None:
        if not find_spec("textual_serve"):
            raise UsageError("--web needs an optional part of dagtui: pip install 'dagtui[web]'")
        from dagtui.serve import web

        door = self._door(None if self.public else secrets.token_urlsafe(16))
        facts = {"Login": "whoever has this link may come in" if door.secret else "none: anyone may come in"}
        if not is_loopback(self.host):
            facts["Warning"] = "HTTP is not encrypted: on a network that you do not trust, use SSH or a TLS proxy"
        server = web.listening(self.visit, door, self.host, self.port)
        asyncio.run(self._run(server, lambda port: web_link(self.host, port, door.secret), facts))

    def _door(self, secret: str | None) -> Door:
        return Door(secret, self.most_visitors, self.idle_minutes * 60, self.log)

    async def _run(
        self, server: AbstractAsyncContextManager[int], way_in: Callable[[int], str], facts: dict[str, str]
    ) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with AsyncExitStack() as stack:
            try:
                port = await stack.enter_async_context(server)
            except OSError as error:
                cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
                raise UsageError(f"Cannot listen on {self.host}:{self.port}: {cause}. See --host and --port.") from None
            self.announce(self._greeting(way_in(port), facts))
            await stop.wait()

    def _greeting(self, way_in: str, facts: dict[str, str]) -> str:
        reach = "this machine only; --host 0.0.0.0 opens it to others" if is_loopback(self.host) else self.host
        facts = facts | {
            "Listens": reach,
            "Limits": f"{self.most_visitors} visitors, each until idle for {self.idle_minutes:g} min",
            "Seal": "enforced by the kernel" if _has_landlock() else "no Landlock here: serve only code that you trust",
        }
        lines = "\n".join(f"  {name:9} {fact}" for name, fact in facts.items())
        return f"Serving {self.visit.path}\n\n  {way_in}\n\n{lines}\n\nPress Ctrl-C to stop."


def _has_landlock() -> bool:
    if sys.platform == "linux":
        from py_landlock import LandlockError, get_abi_version

        try:
            return get_abi_version() > 0
        except LandlockError:
            pass
    return False
