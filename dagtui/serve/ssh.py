"""The SSH server. asyncssh refuses every kind of forwarding, and SFTP, unless it is told otherwise."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import asyncssh

from dagtui.serve.door import TOO_MANY_WRONG, Door
from dagtui.serve.session import COLOUR_SETTINGS, Session, attend
from dagtui.serve.visit import Visit

LOGIN_SECONDS = 60.0
_SPARE_CONNECTIONS = 100  # beyond the visitors': those that are logging in, or being told that there is no place
_KEEPALIVE_SECONDS = 15  # three unanswered, and a connection counts as cut
_WINDOW_BYTES = 1 << 16  # of keys that have not been taken yet
_BY_APPLICATION = asyncssh.DISC_BY_APPLICATION


class _Connection(asyncssh.SSHServer):
    def __init__(self, door: Door, is_public: bool, everyone: set[asyncssh.SSHServerConnection]) -> None:
        self._door, self._is_public, self._everyone = door, is_public, everyone
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection, self._address = conn, conn.get_extra_info("peername")[0]
        self._everyone.add(conn)
        if len(self._everyone) > self._door.most_visitors + _SPARE_CONNECTIONS:
            conn.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._everyone.discard(self._connection)
        self.stop_timer()

    def begin_auth(self, username: str) -> bool:
        if self._door.is_barred(self._address):
            self._connection.disconnect(_BY_APPLICATION, TOO_MANY_WRONG)
        return not self._is_public

    def password_auth_supported(self) -> bool:
        return self._door.secret is not None

    def validate_password(self, username: str, password: str) -> bool:
        return self._door.accepts(self._address, password.strip().lower())

    def auth_completed(self) -> None:
        self.start_timer()

    def start_timer(self) -> None:
        """A connection with no explorer on it is not kept."""
        hang_up = partial(self._connection.disconnect, _BY_APPLICATION, "No explorer was opened.")
        self._timer = asyncio.get_running_loop().call_later(LOGIN_SECONDS, hang_up)

    def stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()


async def _attend(visit: Visit, door: Door, session: Session) -> None:
    owner = session.channel.get_connection().get_owner()
    assert isinstance(owner, _Connection)
    owner.stop_timer()
    await attend(session, visit, door)
    owner.start_timer()


@asynccontextmanager
async def listening(
    visit: Visit, door: Door, host: str, port: int, key: asyncssh.SSHKey, admitted: asyncssh.SSHAuthorizedKeys | None
) -> AsyncIterator[int]:
    """Serve while the block runs, and give it the port. With neither keys nor a password, anyone gets in."""
    everyone: set[asyncssh.SSHServerConnection] = set()
    server = await asyncssh.listen(
        host,
        port,
        server_factory=partial(_Connection, door, admitted is None and door.secret is None, everyone),
        process_factory=partial(_attend, visit, door),
        server_host_keys=[key],
        authorized_client_keys=admitted,
        gss_host=None,
        kbdint_auth=False,
        agent_forwarding=False,
        accept_env=COLOUR_SETTINGS,
        max_sessions=1,
        max_startups=_SPARE_CONNECTIONS,
        per_source_max_startups=_SPARE_CONNECTIONS // 2,
        login_timeout=LOGIN_SECONDS,
        keepalive_interval=_KEEPALIVE_SECONDS,
        window=_WINDOW_BYTES,
        line_editor=False,
        encoding=None,
    )
    try:
        yield server.get_port()
    finally:
        server.close()
        await door.close()
        for connection in list(everyone):
            connection.close()
        await asyncio.sleep(0)  # lets the goodbyes go out
