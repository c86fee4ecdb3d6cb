"""What the pipeline is, and what it asked for that only a deployment has."""

from collections.abc import Iterator
from functools import partial

from dagtui.drawing.doubts import doubt_words, input_words, source_words, supplying_words
from dagtui.drawing.schedules import bounds_words, schedule_words
from dagtui.drawing.text import listed, plain
from dagtui.model.doubts import Input, InputStatus
from dagtui.tui import styles
from dagtui.tui.actions import supplying
from dagtui.tui.actions.typed import param_text
from dagtui.tui.lines import span
from dagtui.tui.state.session import Session
from dagtui.tui.tabs.rows import BLANK, Row, heading, said

_MARKS = {
    InputStatus.SUPPLIED: span("= ", styles.ACCENT),
    InputStatus.DEFAULT: span("~ ", styles.MUTED),
    InputStatus.UNSET: span("~ ", styles.WARNING),
    InputStatus.UNKNOWN: span("? ", styles.WARNING),
}


def inputs(session: Session) -> Iterator[Row]:
    if (history := session.history) is None:
        yield said("No pipeline is open. Press w to set a Variable or an environment variable.", styles.MUTED)
        return
    pipeline = history.pipeline
    for doubt in pipeline.partial:
        yield said(f"The picture may be incomplete: while the file loads, {doubt_words(doubt)}.", styles.WARNING)
    yield from map(_input_row, sorted(history.inputs, key=_most_wanted_first))
    if not history.inputs:
        yield said("It reads no Variables, connections, environment variables or missing packages.", styles.MUTED)
    for param in pipeline.params:
        value = param_text(session, param) or "is required"
        text = [span(f"param {plain(param.name)} "), span(plain(value), styles.MUTED)]
        yield Row(text, [span("= ", styles.MUTED)], partial(supplying.ask_for_param, param=param))
    yield BLANK
    yield heading(f"Airflow {pipeline.airflow}")
    yield said(f"because {plain(pipeline.airflow_why)}", indent=2)
    yield heading(f"Schedule {plain(pipeline.schedule.summary)}")
    yield said(f"{schedule_words(pipeline.schedule)}; {bounds_words(pipeline.schedule)}", indent=2)
    if pipeline.description:
        yield BLANK
        yield said(plain(pipeline.description), styles.MUTED)


def _most_wanted_first(read: Input) -> tuple[bool, bool]:
    return read.kind not in supplying.SETTABLE, read.status is not InputStatus.UNKNOWN


def _input_row(read: Input) -> Row:
    places = listed([source_words(source) for source in read.read_at], 3)
    text = [span(input_words(read)), span(f" {places}{' (at import)' * read.at_import}", styles.MUTED)]
    if read.kind in supplying.SETTABLE:
        return Row(text, [_MARKS[read.status]], partial(supplying.ask_for_input, kind=read.kind, name=read.name))
    return Row(text, [_MARKS[read.status]], lambda desk: setattr(desk.session, "message", supplying_words(read)))
