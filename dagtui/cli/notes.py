"""The sentences that go with an output: which Airflow it used, and what it could not know."""

import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, tzinfo

from dagtui.cli.caveats import Caveat, unset_inputs
from dagtui.cli.output import warn
from dagtui.drawing.doubts import doubt_words, source_words, supplying_option
from dagtui.drawing.runs import empty_words, halt_words, partial_words
from dagtui.drawing.text import counted, listed, plain
from dagtui.model.doubts import DoubtKind
from dagtui.model.history import History
from dagtui.model.pipeline import Pipeline, TaskKind

_MOST_CAUSES = 8


def version_words(pipeline: Pipeline) -> str:
    return f"Airflow {pipeline.airflow}, because {plain(pipeline.airflow_why)}"


def warn_beside_data(pipeline: Pipeline, notes: Iterable[str]) -> None:
    """For a format that has no place for sentences."""
    sys.stdout.flush()
    for note in (f"{version_words(pipeline)}.", *notes):
        warn(f"{pipeline.dag_id}: {note}")


def pipeline_notes(pipeline: Pipeline) -> Iterator[str]:
    if warning := partial_words(pipeline):
        options = list(dict.fromkeys(filter(None, map(supplying_option, pipeline.partial))))
        yield f"{warning} Complete it with {listed(options)}." if options else warning
    if not (pipeline.schedule.makes_runs or pipeline.schedule.waits_for) and (unset := unset_inputs(pipeline)):
        names = listed([plain(read.name) for read in unset])
        inputs = "inputs" if len(unset) > 1 else "input"
        yield f"It has no schedule, and it read the unset {inputs} {names}. Try {supplying_option(unset[0])}."


def history_notes(history: History, caveats: list[Caveat], zone: tzinfo = UTC) -> Iterator[str]:
    if history.finished and (empty := empty_words(history, zone)):
        option = "--next 5 to look ahead" if history.pipeline.schedule.makes_runs else "--manual to see a run"
        yield f"{empty} Add {option}." if history.pipeline.tasks and not len(history) else empty
    if history.halt:
        yield halt_words(history.halt)
    yield from pipeline_notes(history.pipeline)
    yield from caveat_notes(history.pipeline, caveats)


def caveat_notes(pipeline: Pipeline, caveats: list[Caveat]) -> Iterator[str]:
    """Tasks that share a cause share a line. The undecided come first, because they change what runs."""
    by_cause: dict[tuple[str, str], list[str]] = {}
    for caveat in sorted(caveats, key=lambda caveat: caveat.mark != "undecided"):
        by_cause.setdefault((caveat.mark, _cause_words(caveat)), []).append(plain(caveat.task_id))
    for (mark, cause), task_ids in list(by_cause.items())[:_MOST_CAUSES]:
        yield f"{mark.capitalize()}: {listed(task_ids)}: {cause}."
    if len(by_cause) > _MOST_CAUSES:
        yield f"And {counted(len(by_cause) - _MOST_CAUSES, 'more cause')}: `dagtui why` or --format json gives each."
    yield from _how_to_decide(pipeline, caveats)


def _cause_words(caveat: Caveat) -> str:
    if not caveat.doubts:
        return "it rests on something that is not known"
    doubt, undecided = caveat.doubts[0], caveat.mark == "undecided"
    place = source_words(doubt.source) if doubt.source and doubt.kind is not DoubtKind.EXTERNAL else None
    option = supplying_option(doubt) if undecided or doubt.kind is not DoubtKind.PACKAGE else None
    asides = "; ".join(filter(None, (place, option)))
    words = f"{doubt_words(doubt)} ({asides})" if asides else doubt_words(doubt)
    return f"{plain(caveat.origin)} cannot decide, as {words}" if undecided else words


def _how_to_decide(pipeline: Pipeline, caveats: list[Caveat]) -> Iterator[str]:
    deciders = {caveat.origin for caveat in caveats if caveat.mark == "undecided"}
    if task := next((task for task in pipeline.tasks if task.task_id in deciders), None):
        name = plain(task.task_id)
        if task.kind is TaskKind.BRANCH and task.downstream:
            option = f"--pick {name}={plain(task.downstream[0])}"
        else:
            option = f"--force {name}={'open' if task.kind.decides else 'success'}"
        yield f"To decide it yourself, add an option such as {option}."
