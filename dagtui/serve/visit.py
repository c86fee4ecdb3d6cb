"""What a visitor is shown, and the process that shows it."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TypeAlias

import msgspec

from dagtui.model.scenario import Scenario

Size: TypeAlias = tuple[int, int]  # columns and rows

_LARGEST: Size = (500, 200)
_USUAL: Size = (80, 24)
_FOR_PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "HOME", "TMPDIR")


class Visit(msgspec.Struct, frozen=True):
    path: str
    scenario: Scenario = Scenario()
    dag_id: str | None = None
    allowed_packages: tuple[str, ...] = ()
    ascii_only: bool = False


def sensible(columns: int, rows: int) -> Size:
    """A client may claim any size, or none."""
    return (min(columns, _LARGEST[0]), min(rows, _LARGEST[1])) if columns > 0 and rows > 0 else _USUAL


@asynccontextmanager
async def explorer_for(
    visit: Visit, terminal: Mapping[str, str], stdin: int, stdout: int, stderr: int
) -> AsyncIterator[asyncio.subprocess.Process]:
    """One visitor's explorer. It is killed when the block ends, and it exits by itself if this process dies."""
    environment = {name: os.environ[name] for name in _FOR_PYTHON if name in os.environ} | dict(terminal)
    lifeline, our_end = os.pipe()
    log = os.dup(2)
    with open(our_end, "wb", buffering=0) as briefing:
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-X", "utf8", "-m", "dagtui.cli.serve", str(lifeline), str(log)),
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env=environment,
                pass_fds=(lifeline, log),
                start_new_session=True,
            )
        finally:
            os.close(lifeline)
            os.close(log)
        try:
            # The scenario may hold secrets, so it goes by pipe, and not in the arguments or a file.
            with suppress(BrokenPipeError):
                await asyncio.to_thread(briefing.write, msgspec.json.encode(visit) + b"\n")
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.kill()  # its workers notice, end their children and clear up
            await process.communicate()
