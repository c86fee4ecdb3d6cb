"""What holds for the scheduler on any graph, whatever its tasks do."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from dagtui.model.pipeline import Task, TaskKind
from dagtui.model.reasons import Cause
from dagtui.model.states import RunState, State
from dagtui.simulation.blueprint import Node
from dagtui.simulation.execution.choices import Choices
from dagtui.simulation.profile import PROFILES
from dagtui.simulation.scheduler.board import Board
from dagtui.simulation.scheduler.graph import Graph
from dagtui.simulation.scheduler.paths import Paths
from dagtui.simulation.scheduler.requests import Opening, Result
from dagtui.simulation.scheduler.rounds import Rounds
from dagtui.simulation.scheduler.trigger_rules import EARLY_RULES

quick = settings(max_examples=120, derandomize=True, deadline=None)


@st.composite
def pipelines(draw):
    """A graph, and for several runs, what each task would do."""
    profile = PROFILES[draw(st.sampled_from([2, 3]))]
    size = draw(st.integers(1, 9))
    names = draw(st.permutations([f"t{number}" for number in range(size)]))
    parents = [draw(st.sets(st.sampled_from(names[:row]), max_size=3)) if row else set() for row in range(size)]
    tasks = [
        Task(
            name,
            "Operator",
            draw(st.sampled_from([TaskKind.PYTHON, TaskKind.BRANCH, TaskKind.GATE])),
            draw(st.sampled_from(["all_success", *profile.trigger_rules])),
            tuple(sorted(above)),
            tuple(child for child, others in zip(names, parents, strict=True) if name in others),
            skips_all_below=draw(st.booleans()),
        )
        for name, above in zip(names, parents, strict=True)
    ]
    graph = Graph([Node(task=task, operator=None) for task in tasks])
    plain = [Result(State.SUCCESS), Result(State.FAILED), Result(State.SKIPPED)]
    options = [plain + (Choices(graph, row).of_decider if task.kind.decides else []) for row, task in enumerate(tasks)]
    runs = draw(st.lists(st.tuples(*map(st.sampled_from, options)), min_size=1, max_size=6))
    return graph, SimpleNamespace(profile=profile, fail_fast=False, run_timeout=None), runs


def play(graph, blueprint, results):
    board, executed = Board(graph, Opening()), []
    requests, answer = Rounds(board, blueprint, ()).play(), None
    try:
        while True:
            executed.append(requests.send(answer).row)
            answer = results[executed[-1]]
    except StopIteration as finish:
        return board, finish.value, executed


@quick
@given(pipelines())
def test_every_task_ends_and_none_is_executed_twice(pipeline):
    graph, blueprint, runs = pipeline
    board, state, executed = play(graph, blueprint, runs[0])

    assert all(slot.ended for slot in board)
    assert len(executed) == len(set(executed))
    leaves = [board.cell(row).state for row, children in enumerate(graph.children) if not children]
    assert (state is RunState.FAILED) == any(leaf in (State.FAILED, State.UPSTREAM_FAILED) for leaf in leaves)


@quick
@given(pipelines())
def test_a_task_waits_for_all_its_parents_unless_its_rule_says_otherwise(pipeline):
    graph, blueprint, runs = pipeline
    _, _, executed = play(graph, blueprint, runs[0])

    for position, row in enumerate(executed):
        if graph.tasks[row].trigger_rule not in (*EARLY_RULES, "always"):
            assert not set(graph.parents[row]) & set(executed[position:])


@quick
@given(pipelines())
def test_every_reason_leads_up_the_graph_to_a_task_that_was_executed(pipeline):
    graph, blueprint, runs = pipeline
    board, _, executed = play(graph, blueprint, runs[0])

    for slot in board:
        assert slot.because if slot.cause else slot.row in executed
        assert all(graph.is_below(slot.row, cause.row) for cause in slot.because)
        if slot.cause in (Cause.GATED, Cause.NOT_CHOSEN):
            assert graph.tasks[slot.row].task_id in slot.because[0].skip.targets


@quick
@given(pipelines())
def test_a_remembered_path_gives_what_a_new_scheduler_gives(pipeline):
    graph, blueprint, runs = pipeline
    paths = Paths(blueprint, graph, (), lambda request: lambda results: results[request.row])

    for results in [*runs, *runs]:
        step = paths.first_step(Opening())
        while step.action:
            answer = step.action(results)
            step = step.next.get(answer) or paths.new_step(step, answer)
        board, state, _ = play(graph, blueprint, results)
        assert step.outcome.state is state
        assert [cell.state for cell in step.outcome.cells] == [slot.state for slot in board]
        assert [slot.round for slot in paths.board_at(step)] == [slot.round for slot in board]
