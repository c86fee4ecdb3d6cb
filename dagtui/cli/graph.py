"""`dagtui graph`."""

import sys
from datetime import datetime

import click
from msgspec.structs import replace

from dagtui.cli import values
from dagtui.cli.caveats import caveats_in_run
from dagtui.cli.locating import locate_run
from dagtui.cli.notes import caveat_notes, pipeline_notes, warn_beside_data
from dagtui.cli.options import Request, ascii_option, format_option, shared_options
from dagtui.cli.printing import Page
from dagtui.cli.selection import only_pipeline, require, select
from dagtui.client.simulator import Simulator
from dagtui.drawing.dates import run_name
from dagtui.drawing.graph import Graph, fitting_view
from dagtui.drawing.mermaid import mermaid
from dagtui.drawing.scene import Scene
from dagtui.drawing.svg import svg
from dagtui.drawing.tree import Tree
from dagtui.drawing.view import Direction

_EXPORT_WIDTH = 180
_EXPORTS = {"mermaid": mermaid, "svg": svg}


@click.command()
@format_option("text", "tree", "mermaid", "svg")
@click.option("--run", "moment", type=values.TIME, metavar="DATE", help="Colour it by the run of this logical date.")
@click.option("--focus", metavar="ID", help="Only this task or group, and what lies above and below it.")
@click.option("--fold", is_flag=True, help="Draw each task group as one box.")
@click.option("--direction", type=click.Choice(Direction, case_sensitive=False), help="Default: whichever fits best.")
@shared_options
@ascii_option
def graph(
    request: Request,
    output_format: str,
    moment: datetime | None,
    focus: str | None,
    fold: bool,
    direction: Direction | None,
    ascii_only: bool,
) -> int:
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
        groups = [group.group_id for group in pipeline.groups]
        if focus is not None:
            require(focus, [*(task.task_id for task in pipeline.tasks), *groups], f"{pipeline.dag_id} has no task")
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
    page, export = Page(ascii_only), _EXPORTS.get(output_format)
    view = (
        fitting_view(pipeline, _EXPORT_WIDTH) if export else fitting_view(pipeline, page.width, None, page.ascii_only)
    )
    view = replace(view, focus=focus, folded=frozenset(groups if fold else ()), direction=direction or view.direction)
    if export:
        sys.stdout.buffer.write(export(pipeline, view, scene).rstrip("\n").encode() + b"\n")
        warn_beside_data(pipeline, notes)
    else:
        page.heading(pipeline, now, selection.zone)
        page.print(["", *(Tree if output_format == "tree" else Graph)(pipeline, view).lines(scene)])
        page.notes(notes)
    return selection.finish()
