"""Each what-if, and a reload, in the explorer on a pseudo-terminal: from the key to the count of what changed."""

import time

from benchmarks.inputs import NOW
from benchmarks.screen import Terminal, running

# The keys that lead up to each, and the one that is timed.
STEPS = {
    "Trigger": ("t", "\r"),
    "Fail a task": ("wfails in every", "\r"),
    "Rule": ("Rall_skipped", "\r"),
    "Catch-up": ("", "C"),
    "Now": ("@\x152027-01-01", "\r"),
    "Variable": ("Vtimed\t1", "\r"),
    "Version": ("", "A"),
    "Reload": ("", "r"),
}


def time_what_ifs(file: str, dag_id: str) -> list[float]:
    """The opening, then each of `STEPS`. Each gets a new explorer, which shows no earlier answer."""
    openings, times = [], []
    for lead, key in STEPS.values():
        with running(["-m", "dagtui", file, "--dag", dag_id, "--now", str(NOW), "--last", "10"]) as (
            terminal,
            launched,
        ):
            openings.append(terminal.wait_for(_shows_cells, launched))
            terminal.settle()
            terminal.type(lead)
            terminal.settle(0.5)
            pressed = time.perf_counter()
            terminal.type(key)
            times.append(terminal.wait_for(_shows_the_change, pressed))
    return [min(openings), *times]


def _shows_cells(terminal: Terminal) -> bool:
    return any(terminal.shows(f"[{glyph}") for glyph in "✔⊘✘△?○")


def _shows_the_change(terminal: Terminal) -> bool:
    counted = any(
        terminal.shows(f" {word}  ") and not terminal.shows(f" {word}  …") for word in ("changed", "reloaded")
    )
    return counted or terminal.shows(" error  ")  # the other version may refuse the file
