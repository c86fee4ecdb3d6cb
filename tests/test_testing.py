from datetime import date
from pathlib import Path

import pytest

from dagtui.testing import DagtuiError, load

SAMPLES = Path(__file__).parents[1] / "sample_pipelines"


@pytest.fixture(scope="module")
def dag():
    return load(SAMPLES / "deploy_pipeline.py", "deploy_pipeline")


@pytest.fixture(scope="module")
def runs(dag):
    return dag.simulate(now="2026-02-05 12:00", last=5)


def test_runs_are_found_by_position_date_and_state(runs):
    assert runs[date(2026, 2, 5)].logical_date == runs[-1].logical_date
    assert [run.logical_date.day for run in runs.where("deploy_to_production", "skipped")] == [1, 2, 3, 4]
    assert runs.counts("deploy_to_production") == {"skipped": 4, "success": 1}
    assert "Training on the data of 2026-02-01" in runs[0].log("train_model")


@pytest.mark.parametrize(
    "assertion",
    [
        lambda runs: runs[0].assert_state("deploy_to_production", "success"),
        lambda runs: runs[0].assert_state("deploy_to_production", "skipped", because="a full moon"),
        lambda runs: runs.assert_count("deploy_to_production", success=5),
        lambda runs: runs.assert_always("deploy_to_production", "success"),
        lambda runs: runs.assert_never("deploy_to_production", "skipped"),
    ],
)
def test_a_failed_assertion_prints_the_reason_and_the_grid(runs, assertion):
    with pytest.raises(AssertionError) as failure:
        assertion(runs)
    assert "deploy_to_production was skipped" in str(failure.value)
    assert "train_model" in str(failure.value).rpartition("was skipped")[2]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda dag, runs: runs.assert_never("deploy_to_prod", "failed"),
        lambda dag, runs: runs.assert_never("train_model", "faild"),
        lambda dag, runs: runs.assert_count("train_model", sucess=0),
        lambda dag, runs: dag.simulate(force={"train_modle": "fail"}),
    ],
)
def test_a_mistyped_name_is_an_error(dag, runs, mistake):
    with pytest.raises(DagtuiError, match="Did you mean"):
        mistake(dag, runs)


def test_nothing_holds_of_no_runs(dag):
    runs = dag.simulate(now="2020-01-01")
    for assertion in (runs.assert_always, runs.assert_never):
        with pytest.raises(AssertionError, match="No run is due yet"):
            assertion("train_model", "success")


def test_a_file_that_does_not_load_names_its_line(tmp_path):
    (tmp_path / "broken.py").write_text("from airflow import DAG\n1 / 0\n")
    with pytest.raises(DagtuiError, match=r"broken\.py:2: ZeroDivisionError"):
        load(tmp_path / "broken.py")
