"""What a visitor can and cannot do once inside the explorer."""

import pytest

from tests.client.projects import write_dag
from tests.serve.visitors import serving, visiting

ECHO = "print('got', context['task'].render_template('{{ var.value.greeting }}', context))"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def server(home):
    (home / "project" / ".git").mkdir(parents=True)
    write_dag(home / "project", "echo", work=ECHO)
    write_dag(home / "project", "long", schedule="* * * * *", start="2025, 1, 1", work="pass")
    with serving(home, home / "project", "--now", "2026-01-05T12:00", env={"EDITOR": "touch edited"}) as server:
        yield server


async def test_no_key_or_command_reaches_the_hosts_files(home, server):
    before = sorted(home.rglob("*"))
    async with visiting(server) as visitor:
        await visitor.sees("run 5 of 5")
        for key in ("e", "S", "\x13", "\x1a"):
            await visitor.press(key)
            await visitor.sees("visitors cannot do that")
            await visitor.press("d")
            await visitor.sees("q quit")
        await visitor.press(":")
        await visitor.sees("Commands")
        await visitor.press("screenshot")
        await visitor.sees(r"│ +screenshot")
        assert "Save a screenshot" not in visitor.text
        await visitor.press("\r!")
        await visitor.sees("screenshot!")
    assert sorted(home.rglob("*")) == before


async def test_typed_text_stays_text_and_long_histories_are_refused(server):
    async with visiting(server) as visitor:
        await visitor.sees("run 5 of 5")
        await visitor.press("2V")
        await visitor.sees("enter apply")
        await visitor.press("greeting\t{{ 7 * 7 }} [b]\r")
        await visitor.sees(r"got \{\{ 7 \* 7 \}\} \[b\]")
        await visitor.press("]")
        await visitor.sees("at most 100,000 runs")
