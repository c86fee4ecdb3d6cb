"""The tabs, in order. Each gets its number as a key."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from dagtui.tui.state.session import Session
from dagtui.tui.tabs import code, findings, inputs, task, why
from dagtui.tui.tabs.rows import Row


class Tab(NamedTuple):
    about: str
    rows: Callable[[Session], Iterator[Row]]
    of_the_cell: bool = True  # otherwise it is a list to choose from, and takes the keys when opened


TABS = {
    "Why": Tab("why the cell is as it is", why.why),
    "Log": Tab("the task's log", task.log),
    "Data": Tab("XComs, rendered templates and context", task.data),
    "Code": Tab("the task's code", code.code),
    "Inputs": Tab("Variables and other inputs; the version", inputs.inputs, of_the_cell=False),
    "Findings": Tab("mistakes in the pipeline", findings.findings, of_the_cell=False),
}
