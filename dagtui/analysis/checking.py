"""Runs the chosen rules over pipelines."""

from collections.abc import Iterable, Iterator

from dagtui.analysis.bench import Bench
from dagtui.analysis.rules import RULES
from dagtui.analysis.rules.problem import Planned, Problem
from dagtui.analysis.settings import DEFAULT_SETTINGS, chosen_rules
from dagtui.analysis.survey import Survey
from dagtui.client.simulator import Simulator
from dagtui.drawing.text import listed
from dagtui.model.doubts import Source
from dagtui.model.findings import CheckSettings, Finding
from dagtui.model.pipeline import Pipeline
from dagtui.model.scenario import Scenario


def check(
    simulator: Simulator,
    pipelines: Iterable[Pipeline],
    scenario: Scenario,
    settings: CheckSettings = DEFAULT_SETTINGS,
    *,
    others: Iterable[Pipeline] = (),
) -> Iterator[Finding]:
    """The findings of each pipeline in turn, apart from those silenced on their line.

    `others` are not checked, but a sensor in `pipelines` may wait for one of them. This makes many requests, so a
    screen gives it a Simulator of its own; `simulator.cancel()` ends it with Cancelled. A pipeline that cannot be
    simulated raises DagtuiError.
    """
    pipelines = list(pipelines)
    with Bench(simulator, scenario, settings, [*others, *pipelines]) as bench:
        for pipeline in pipelines:
            yield from check_pipeline(bench, pipeline)


def check_pipeline(bench: Bench, pipeline: Pipeline) -> Iterator[Finding]:
    survey = Survey(bench, pipeline)
    for rule in chosen_rules(bench.settings):
        # Tasks that one line makes, as in a loop, share one fix and so one finding.
        by_line: dict[Source, list[Problem]] = {}
        for problem in RULES[rule](survey):
            places = _places(pipeline, problem)
            if not any(bench.reader.silences(place, rule) for place in places):
                by_line.setdefault(places[0], []).append(problem)
        for source, problems in by_line.items():
            yield _finding(rule, survey, source, problems)


def _places(pipeline: Pipeline, problem: Problem) -> list[Source]:
    """Where the problem may be silenced. It is reported at the first."""
    places = [problem.source, problem.task.source if problem.task else None, pipeline.source]
    return [place for place in places if place] or [Source(pipeline.file, 1)]


def _scenario(survey: Survey, problem: Problem) -> Scenario:
    if isinstance(problem.shown_by, Planned) or not problem.task:
        return problem.shown_by.scenario
    task_id = problem.task.task_id
    relevant = {task_id, *(task.task_id for task in survey.graph.above(task_id))}
    return problem.shown_by.simplest_scenario(task_id, relevant)


def _finding(rule: str, survey: Survey, source: Source, problems: list[Problem]) -> Finding:
    pipeline, first, shown_by = survey.pipeline, problems[0], problems[0].shown_by
    task_ids = list(dict.fromkeys(problem.task.task_id for problem in problems if problem.task))
    also = f" The same goes for {listed(task_ids[1:])}." if task_ids[1:] else ""
    return Finding(
        rule=rule,
        dag_id=pipeline.dag_id,
        task_id=task_ids[0] if task_ids else None,
        source=source,
        message=first.message + also,
        fix=first.fix,
        scenario=_scenario(survey, first),
        run=shown_by.run.key if shown_by.run else None,
        logical_date=shown_by.run.logical_date if shown_by.run else None,
        assumptions=tuple(dict.fromkeys((*first.doubts, *pipeline.partial))),
    )
