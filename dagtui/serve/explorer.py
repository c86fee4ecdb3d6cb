"""What runs in each visitor's process. The server hands it two descriptors: a lifeline, and its own log."""

import os
import resource
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from dagtui.model.errors import DagtuiError
from dagtui.model.limits import VISITOR_BYTES
from dagtui.model.project import Trust
from dagtui.serve.visit import Visit

_NICENESS = 5  # so that the server answers new logins however busy the visitors are


def main(run_explorer: Callable[..., None], lifeline: int, log: int) -> None:
    # A crash report shows paths and local variables: it is for the host. Textual draws through `sys.__stderr__`.
    sys.stderr = open(log, "w", buffering=1)  # noqa: SIM115
    os.nice(_NICENESS)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (VISITOR_BYTES, VISITOR_BYTES))
    with open(lifeline, "rb", closefd=False) as briefing:
        visit = msgspec.json.decode(briefing.readline(), type=Visit)
    threading.Thread(target=_exit_with_server, args=(lifeline,), daemon=True).start()
    trust = Trust(visit.allowed_packages, confined=True)
    try:
        run_explorer(
            Path(visit.path), visit.scenario, trust, dag_id=visit.dag_id, visitor=True, ascii_only=visit.ascii_only
        )
    except DagtuiError as error:
        sys.exit(f"Error: {error}")


def _exit_with_server(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(1)
