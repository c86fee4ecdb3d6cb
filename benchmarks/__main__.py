"""Measures each goal as a ratio in one run, with the answers checked. Exits 1 if a goal is missed."""

import argparse
import compileall
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import analysis, folders, hard_inputs, peers, scaling, screen
from benchmarks.timing import HEADING, ROOT, Row, at_most


def _screen(_: Path) -> Iterator[Row]:
    for ratio in (screen.first_frame(), *screen.keys()[:2]):
        yield at_most(ratio.goal, ratio.work, ratio.seconds, ratio.beside, ratio.beside_seconds)


def _commands(_: Path) -> Iterator[Row]:
    for row in analysis.measure():
        yield at_most(None, f"{row.work}: {row.size}", row.seconds, "`run` as JSON", row.run_seconds)


PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "catch-up": peers.catch_up,
    "start-up": peers.start_up,
    "screen": _screen,
    "tenfold": scaling.tenfold,
    "memory": scaling.memory,
    "awkward": hard_inputs.awkward,
    "commands": _commands,
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
parser.add_argument("--folders", nargs="+", default=[], type=Path, help="time the commands on these projects instead")
arguments = parser.parse_args()
compileall.compile_dir(ROOT / "dagtui", quiet=1)  # as an installer does, and as the peers are
if arguments.folders:
    for line in folders.tables(arguments.folders):
        print(line, flush=True)
    raise SystemExit
missed = False
print(HEADING)
for part in arguments.parts or PARTS:
    with TemporaryDirectory() as folder:
        for row in PARTS[part](Path(folder)):
            print(row, flush=True)
            missed |= not row.holds
raise SystemExit(missed)
