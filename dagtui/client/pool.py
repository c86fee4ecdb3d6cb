"""Loads files in children, and keeps a few of those alive for the requests that follow."""

import os
import threading
from collections import deque
from collections.abc import Collection, Hashable, Iterator
from itertools import chain, islice, repeat
from typing import NamedTuple

from msgspec.structs import replace

from dagtui.client.cancelling import Checkpoint
from dagtui.client.child import NONSENSE, Child, ChildGone
from dagtui.client.endings import users_frames, what_befell
from dagtui.client.worker import Worker
from dagtui.model.errors import DagtuiError, SimulationError
from dagtui.model.limits import LOAD_SECONDS
from dagtui.model.messages import PRELOAD, SHARE, Load, Loaded
from dagtui.model.pipeline import LoadedFile, LoadError
from dagtui.model.project import PipelineFile, Project, Trust
from dagtui.model.scenario import Scenario

LOAD_PATIENCE = LOAD_SECONDS + 5  # a load that Python can interrupt has ended by itself before this
MOST_KEPT = 6
_AT_ONCE = min(max(os.cpu_count() or 1, 2), 8)
_WORTH_PRELOADING = 8  # files
_WORTH_SHARING = 20
_CATCH_UP_SECONDS = 0.2  # a child that is still busy with a cancelled request after this is replaced
_SHELL_PREFIXES = ("AIRFLOW__", "AIRFLOW_VAR_")


class Job(NamedTuple):
    project: Project
    file: PipelineFile
    scenario: Scenario

    @property
    def sight(self) -> Hashable:
        """All that a load sees. Jobs that agree on it can share a child."""
        scenario = self.scenario
        return self.file, scenario.now, frozenset(scenario.variables.items()), frozenset(scenario.env.items())


class LiveFile:
    """A file, and the child that loads it."""

    def __init__(self, child: Child, request: Load) -> None:
        self.child = child
        self.path, self.is_shared = request.file.path, request.shared
        self.ticket = child.ask(request)
        self.players: deque[int] = deque(maxlen=8)  # the simulations that the child holds


def _shell_variables(trust: Trust) -> dict[str, str]:
    return {
        name: value for name, value in os.environ.items() if name.startswith(_SHELL_PREFIXES) and not trust.confined
    }


class Pool:
    def __init__(self, trust: Trust) -> None:
        self.worker = Worker()
        self._trust = trust
        self._environment = _shell_variables(trust)
        self._lock = threading.Lock()
        self._kept: dict[Hashable, LiveFile] = {}  # by `Job.sight`, least recently used first

    def close(self) -> None:
        self.forget(None)
        self.worker.close()

    def forget(self, paths: Collection[str] | None) -> None:
        """Let go of the children of these files, or of all."""
        with self._lock:
            self._kept = {key: live for key, live in self._kept.items() if paths is not None and live.path not in paths}

    def find(self, job: Job) -> LiveFile | None:
        return self._kept.get(job.sight)

    def load(self, jobs: list[Job], checkpoint: Checkpoint) -> Iterator[LoadedFile]:
        """Many files share children. A few get one each, which is kept: a face goes on to simulate them."""
        self._environment = _shell_variables(self._trust)
        shared = len(jobs) >= _WORTH_SHARING and not self._trust.confined  # what a confined child reads is its file's
        # Where files share, more forks follow only if the first children do not last.
        preloads = chain(repeat(False, _AT_ONCE * shared), repeat(len(jobs) >= _WORTH_PRELOADING))
        spare: list[Child] = []

        def start(job: Job) -> tuple[Job, LiveFile]:
            child = spare.pop() if spare else self._fork(preload=next(preloads), shared=shared)
            return job, LiveFile(child, self._request(job, shared=shared))

        started = map(start, jobs)
        under_way = deque(islice(started, _AT_ONCE))
        kept = 0
        while under_way:
            job, live = under_way.popleft()
            loaded = self._result(job, live, checkpoint)
            if shared:
                spare += [live.child] * loaded.takes_another
            elif loaded.result.pipelines and kept < MOST_KEPT:
                self._keep(job, live)
                kept += 1
            del live
            under_way.extend(islice(started, 1))
            yield loaded.result

    def loaded(self, job: Job, checkpoint: Checkpoint) -> LiveFile:
        """A child that has loaded this file, and is ready for a request."""
        live = self.find(job)
        if live is None or not live.child.catches_up(_CATCH_UP_SECONDS):
            child = self._fork(preload=bool(self._kept))  # whoever changes the scenario will do so again
            live = LiveFile(child, self._request(job))
            result = self._result(job, live, checkpoint).result
            if result.errors and not result.pipelines:
                error = result.errors[0]
                place = f"{error.file}:{error.line}" if error.line else error.file
                raise SimulationError(f"{place} does not load: {error.message}")
        self._keep(job, live)
        return live

    def _keep(self, job: Job, live: LiveFile) -> None:
        with self._lock:
            self._kept.pop(job.sight, None)
            self._kept[job.sight] = live
            if len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]

    def _fork(self, *, preload: bool, shared: bool = False) -> Child:
        return Child(*self.worker.fork(PRELOAD * preload + SHARE * shared))

    def _request(self, job: Job, *, shared: bool = False) -> Load:
        return Load(
            project=replace(job.project, files=()),
            file=job.file,
            scenario=job.scenario,
            trust=self._trust,
            environment=self._environment,
            home=os.path.expanduser("~"),
            debug="DAGTUI_DEBUG" in os.environ,
            shared=shared,
        )

    def _result(self, job: Job, live: LiveFile, checkpoint: Checkpoint) -> Loaded:
        path = job.file.path
        try:
            loaded = live.child.wait(live.ticket, Loaded, checkpoint, LOAD_PATIENCE)
            result = loaded.result
            if {result.file, *(pipeline.file for pipeline in result.pipelines)} != {path}:
                live.child.dismiss(NONSENSE)
            return loaded
        except ChildGone as gone:
            if live.is_shared and gone.ending and not gone.ending.cause:  # it has left, or crashed
                return self._result(job, LiveFile(self._fork(preload=True), self._request(job)), checkpoint)
            line = next((frame.line for frame in users_frames(gone.ending, job.project) if frame.file == path), None)
            message = f"The process that loads this file {what_befell(gone.ending, self.worker.last_words())}."
        except DagtuiError as error:
            line, message = None, str(error)
        return Loaded(LoadedFile(path, errors=(LoadError(path, line, message),)))
