from pathlib import Path

import pytest

from tests.simulation.schedule.answers import our_answer, read_lines


@pytest.mark.parametrize("airflow", [2, 3])
def test_recorded_schedules_give_airflows_runs(airflow):
    lines = read_lines(Path(__file__).parent / "recorded" / f"airflow{airflow}.jsonl")
    assert len(lines) >= 100
    for line in lines:
        assert our_answer(line) == line["answer"], line["case"]
