"""The player, inside a child, that stands behind one `History`."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count

from dagtui.client.cancelling import Checkpoint
from dagtui.client.child import NONSENSE, Answer, ChildGone, Ticket
from dagtui.client.endings import users_frames, what_befell
from dagtui.client.pool import Job, LiveFile, Pool
from dagtui.client.vetting import fits
from dagtui.model import messages
from dagtui.model.errors import SimulationError
from dagtui.model.history import History
from dagtui.model.instant import Instant, to_instant
from dagtui.model.reasons import RunDetail
from dagtui.model.updates import Finished, Update

TASK_PATIENCE = 15.0  # seconds; a task that Python can interrupt has ended by itself long before

_player_ids = count()


class Playback:
    """It does not keep its child alive. If the child has gone, `explain` plays the history again in a new one."""

    def __init__(self, pool: Pool, job: Job, dag_id: str) -> None:
        self._pool, self._job, self._dag_id = pool, job, dag_id
        self._player = -1
        self._file: Callable[[], LiveFile | None] = lambda: None
        self._replayed: History | None = None  # how far a second player has come
        self._lock = threading.Lock()

    def start(self, live: LiveFile, focus: Instant | None, checkpoint: Checkpoint) -> History:
        scenario, player = self._job.scenario, next(_player_ids)
        assert scenario.now
        live.players.append(player)
        ticket = live.child.ask(messages.Play(player, self._dag_id, scenario, focus, tuple(live.players)))
        pipeline = self._wait(live, ticket, messages.Started, checkpoint).pipeline
        self._player, self._file = player, weakref.ref(live)
        return History(pipeline, to_instant(scenario.now))

    def updates(self, live: LiveFile, history: History, checkpoint: Checkpoint) -> Iterator[Update]:
        """The child works one update ahead of the caller, and no further."""
        advance = messages.Advance(self._player)
        ticket = live.child.ask(advance)
        while not isinstance(update := self._update(live, ticket, history, checkpoint), Finished):
            ticket = live.child.ask(advance)
            yield update
        yield update

    def explain(self, history: History, index: int, checkpoint: Checkpoint) -> RunDetail:
        with self._lock:
            live = self._live_file()
            if live is None:
                live = self._pool.loaded(self._job, checkpoint)
                self._replayed = self.start(live, None, checkpoint)
            if self._replayed is not None:
                self._replay(live, self._replayed, history, index, checkpoint)
            ticket = live.child.ask(messages.Explain(self._player, index))
        return self._wait(live, ticket, messages.Explained, checkpoint).detail

    def revise(
        self, history: History, job: Job, apply: Callable[[Callable[[], None]], object], checkpoint: Checkpoint
    ) -> bool:
        """Patch the history to the job's scenario, if its player can."""
        with self._lock:
            live = self._live_file()
            if not (live and live is self._pool.find(job) and history.finished and self._replayed is None):
                return False
            # If this is cut short, the player no longer matches the history.
            file, self._file = self._file, lambda: None
            ticket = live.child.ask(messages.Revise(self._player, job.scenario))
            revised = self._wait(live, ticket, messages.Revised, checkpoint)
        if revised.updates is not None:
            self._vet(live, history, *revised.updates)
            apply(partial(_patch, history, revised))
            self._job = job
        self._file = file
        return revised.updates is not None

    def _live_file(self) -> LiveFile | None:
        live = self._file()
        return live if live and self._player in live.players and live.child.is_alive else None

    def _replay(self, live: LiveFile, copy: History, history: History, index: int, checkpoint: Checkpoint) -> None:
        file, self._file = self._file, lambda: None  # an update that is asked for and not taken would be lost
        while copy.played <= index and not copy.finished:
            copy.apply(self._update(live, live.child.ask(messages.Advance(self._player)), copy, checkpoint))
        self._file = file
        if index >= len(copy) or copy.task_rows != history.task_rows or copy.timeline[index] != history.timeline[index]:
            raise SimulationError(f"{live.path} has changed since it was simulated.")

    def _update(self, live: LiveFile, ticket: Ticket, history: History, checkpoint: Checkpoint) -> Update:
        update = self._wait(live, ticket, messages.Advanced, checkpoint).update
        self._vet(live, history, update)
        return update

    def _vet(self, live: LiveFile, history: History, *updates: Update) -> None:
        if not fits(history, *updates):
            with self._reporting():
                live.child.dismiss(NONSENSE)

    def _wait(self, live: LiveFile, ticket: Ticket, kind: type[Answer], checkpoint: Checkpoint) -> Answer:
        with self._reporting():
            return live.child.wait(ticket, kind, checkpoint, TASK_PATIENCE)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ChildGone as gone:
            frames = users_frames(gone.ending, self._job.project)
            place = f"{frames[0].file}:{frames[0].line}" if frames else self._job.file.path
            befell = what_befell(gone.ending, self._pool.worker.last_words())
            raise SimulationError(f"{place}: the process that simulates {self._dag_id} {befell}.") from None


def _patch(history: History, revised: messages.Revised) -> None:
    history.pipeline = revised.pipeline
    for update in revised.updates or ():
        history.apply(update)
