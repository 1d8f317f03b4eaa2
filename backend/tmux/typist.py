"""A thread that passes the captain's keys to panes, one batch in flight, so that order holds."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from backend.core.errors import TmuxError
from backend.tmux.fit import Fit
from backend.tmux.input import NamedKey, paste, send_keys
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Standby, Tmux

_PREPARE_AFTER_SECONDS = 0.008
"""Starting the next client any sooner would compete with drawing the echo."""


class Paste(NamedTuple):
    data: bytes


class Resize(NamedTuple):
    width: int
    height: int


class Release:
    """Give the window its size back."""


Job = bytes | NamedKey | Paste | Resize | Release


class Typist:
    def __init__(
        self, tmux: Tmux, on_sent: Callable[[], None], on_error: Callable[[TmuxError], None]
    ) -> None:
        self._tmux = tmux
        self._on_sent = on_sent
        self._on_error = on_error
        self._jobs: queue.SimpleQueue[tuple[PaneRef, Job] | None] = queue.SimpleQueue()
        # Like a real terminal, it waits for a stalled server rather than drop keys.
        self._standby = Standby(tmux, timeout=None)
        self._fit: Fit | None = None
        self._thread = threading.Thread(target=self._run, name="typist", daemon=True)
        self._thread.start()

    def give(self, pane: PaneRef, job: Job) -> None:
        self._jobs.put((pane, job))

    def close(self) -> None:
        """Finish what was typed. If tmux is stuck, the guard still restores the window."""
        self._jobs.put(None)
        self._thread.join(1)

    def _run(self) -> None:
        while True:
            batch = self._take()
            for (pane, is_key), group in groupby(filter(None, batch), _destination):
                jobs = [job for _, job in group]
                for step in [jobs] if is_key else [[job] for job in jobs]:
                    try:
                        self._do(pane, step)
                    except TmuxError as error:
                        self._on_error(error)
            if None in batch:
                self._release()
                return

    def _take(self) -> list[tuple[PaneRef, Job] | None]:
        try:
            batch = [self._jobs.get(timeout=_PREPARE_AFTER_SECONDS)]
        except queue.Empty:
            if self._fit:
                self._standby.prepare()
            batch = [self._jobs.get()]
        with suppress(queue.Empty):
            while True:
                batch.append(self._jobs.get_nowait())
        return batch

    def _do(self, pane: PaneRef, jobs: list[Job]) -> None:
        """Do a run of keys, or one job of any other kind."""
        job = jobs[0]
        if isinstance(job, Paste):
            paste(self._tmux, pane, job.data)
        elif isinstance(job, Resize):
            if self._fit is None or self._fit.pane != pane:
                self._release()
                self._fit = Fit(self._tmux, pane)
            self._fit.resize(*job)
        elif isinstance(job, Release):
            self._release()
        else:
            send_keys(self._standby.take(), pane, _merged(jobs))
        self._on_sent()

    def _release(self) -> None:
        self._standby.dismiss()
        if self._fit:
            self._fit.release()
            self._fit = None


def _destination(order: tuple[PaneRef, Job]) -> tuple[PaneRef, bool]:
    return order[0], isinstance(order[1], bytes | NamedKey)


def _merged(jobs: list[Job]) -> Iterator[bytes | NamedKey]:
    for is_text, run in groupby(jobs, lambda job: isinstance(job, bytes)):
        if is_text:
            yield b"".join(job for job in run if isinstance(job, bytes))
        else:
            yield from (job for job in run if isinstance(job, NamedKey))
