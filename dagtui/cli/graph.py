"""`dagtui graph`."""

import sys
from datetime import datetime

import click

from dagtui.cli import values
from dagtui.cli.caveats import caveats_in_run
from dagtui.cli.locating import locate_run
from dagtui.cli.notes import caveat_notes, pipeline_notes, version_words
from dagtui.cli.options import Request, ascii_option, format_option, shared_options
from dagtui.cli.output import warn
from dagtui.cli.printing import Page
from dagtui.cli.selection import only_pipeline, select
from dagtui.client.simulator import Simulator
from dagtui.drawing.dates import run_name
from dagtui.drawing.graph import Graph, fitting_view
from dagtui.drawing.mermaid import mermaid
from dagtui.drawing.scene import Scene
from dagtui.drawing.svg import svg
from dagtui.drawing.tree import Tree
from dagtui.drawing.view import View

_EXPORTS = {"mermaid": mermaid, "svg": svg}


@click.command()
@format_option("text", "tree", "mermaid", "svg")
@click.option("--run", "moment", type=values.TIME, metavar="DATE", help="Colour it by the run of this logical date.")
@shared_options
@ascii_option
def graph(request: Request, output_format: str, moment: datetime | None, ascii_only: bool) -> int:
    """Draw a pipeline's graph.

    \b
    Examples:
      dagtui graph dags/etl.py
      dagtui graph dags --dag etl --run 2026-02-03 --format svg > etl.svg
    """
    scene, now, run_notes = Scene(), None, []
    with Simulator(request.path, request.trust) as simulator:
        selection = select(simulator, request)
        pipeline = only_pipeline(selection)
        if moment or request.scenario.manual_runs:
            history, index = locate_run(simulator, pipeline, request.scenario, moment)
            outcome = history.outcome(index)
            assert outcome is not None
            pipeline, scene, now = history.pipeline, Scene(outcome.cells), history.now
            run_notes = [
                f"The states are those of {run_name(history.timeline[index], selection.zone)}.",
                *caveat_notes(pipeline, caveats_in_run(simulator, history, index)),
            ]
    notes = [*run_notes, *pipeline_notes(pipeline)]
    if export := _EXPORTS.get(output_format):
        sys.stdout.buffer.write(export(pipeline, View(), scene).rstrip("\n").encode() + b"\n")
        sys.stdout.flush()
        for note in (f"{version_words(pipeline)}.", *notes):
            warn(f"{pipeline.dag_id}: {note}")
        return selection.finish()
    page = Page(ascii_only)
    if output_format == "tree":
        picture: Graph | Tree = Tree(pipeline, View(width=page.width, ascii_only=page.ascii_only))
    else:
        picture = Graph(pipeline, fitting_view(pipeline, page.width, None, page.ascii_only))
    page.heading(pipeline, now, selection.zone)
    page.print(["", *picture.lines(scene)])
    page.notes(notes)
    return selection.finish()
