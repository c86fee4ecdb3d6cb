"""Run cases through a real Airflow and write down what it did. Started by `record`."""

from __future__ import annotations

import gc
import json
import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import airflow
import pendulum
from airflow import settings
from airflow.models import Variable
from airflows import Airflow2, Airflow3, RefusedError
from cases import Case, find_cases
from dependency_order import same_in_any_order
from moved_clock import moved_clock
from play import Player

MAJOR = int(airflow.__version__[0])
PACKAGES = Path(airflow.__file__).parents[1]
RESTING = {"success", "failed", "skipped", "upstream_failed", "removed", "none"}


def param_value(text: str):
    try:
        return json.loads(text)
    except ValueError:
        return text


def observe(case: Case) -> dict:
    """The case's runs, or why Airflow refuses its file."""
    file = Path(shutil.copy(case.path, settings.DAGS_FOLDER))
    session = settings.Session()
    session.query(Variable).delete()
    session.add_all(Variable(key=key, val=value) for key, value in case.variables.items())
    session.commit()
    params = {key: param_value(text) for key, text in case.params.items()}
    with moved_clock(pendulum.parse(case.now).timestamp()) as clock, same_in_any_order():
        try:
            driver = (Airflow2 if MAJOR == 2 else Airflow3)(file, case.dag_id, params, session)
        except RefusedError as error:
            cause = str(error).strip().splitlines()[-1]
            return {"refused": cause.replace(f"{file.parent}/", "").replace(f"{PACKAGES}/", "")}
        runs = Player(case, driver, clock).play()
    if unsettled := {state for run in runs for state in run["states"].values()} - RESTING:
        raise ValueError(f"tasks were left {sorted(unsettled)}")
    return {"runs": runs}


def record(case: Case) -> str:
    case.recording(MAJOR).unlink(missing_ok=True)
    started = time.process_time()
    seen = observe(case)
    result = {"airflow": airflow.__version__, "dag_id": case.dag_id, **seen}
    case.recording(MAJOR).write_text(json.dumps(result, indent=1) + "\n")
    if "refused" in seen:
        return f"refused: {seen['refused']}"
    return f"{len(seen['runs'])} runs in {time.process_time() - started:.2f} s of CPU"


def main() -> int:
    failures = 0
    gc.set_threshold(50_000)  # by default, walking Airflow's many objects takes much of the time
    with os.fdopen(3, "w", buffering=1) as report:  # Airflow's logs take stdout and stderr
        for case in find_cases(sys.argv[1:]):
            if MAJOR in case.majors:
                print(f"Recording {case.path.name}", flush=True)
                try:
                    outcome = record(case)
                except Exception as error:
                    traceback.print_exc()
                    settings.Session().rollback()
                    outcome = f"not recorded: {error!r}"[:300]
                    failures += 1
                print(f"{case.path.name} on Airflow {MAJOR}: {outcome}", file=report)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
