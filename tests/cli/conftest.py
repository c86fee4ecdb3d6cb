import json
import textwrap
from typing import NamedTuple

import pytest

from dagtui.cli.group import execute


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def dagtui(capsys):
    """Runs a command line in this process, with a real worker."""

    def call(*arguments):
        code = execute([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return call


@pytest.fixture
def write_dag(tmp_path):
    """Writes dags/NAME.py: an Airflow 3 DAG of that name, daily from 2026-02-01, around `body`."""

    def write(name, body, arguments='schedule="@daily", catchup=True'):
        file = tmp_path / "dags" / f"{name}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(
            "import os\nfrom datetime import datetime\nfrom airflow.sdk import DAG, Variable, task\n"
            "from airflow.providers.standard.operators.empty import EmptyOperator\n"
            f"with DAG({name!r}, start_date=datetime(2026, 2, 1), {arguments}):\n"
            + textwrap.indent(textwrap.dedent(body), "    ")
        )
        return file

    return write
