"""Keeping a snapshot current: file events for speed, and a slow sweep for whatever gives none."""

import itertools
import os
import queue
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from backend.fleet.reader import FleetReader
from backend.fleet.snapshot import Snapshot
from backend.fleet.survey import Survey, Surveyor
from backend.fleet.timeline import Timeline
from backend.home.meta import Meta
from backend.home.paths import Home
from backend.tmux.runner import Tmux

SWEEP_SECONDS = 2.0

_FIRST_SURVEY_SECONDS = 1.0
_WATCH_STARTS_SECONDS = 0.2
_STATE_FOLDERS = ("pending-replies", "inbox", "inbox/handled", "inbox/.replies")


class Follower:
    """Yields a snapshot whenever the fleet changes, until ``stop``.

    Files and tmux are each watched by a thread of their own, so that a stuck tmux server
    never holds back a question that was written to a log.
    """

    def __init__(self, home: Home, tmux: Tmux, hidden_pane: str = "") -> None:
        self._home = home
        self._reader = FleetReader(home)
        self._timeline = Timeline(self._reader.records)
        self._surveyor = Surveyor(home, tmux, hidden_pane)
        self._news: queue.SimpleQueue[Survey | Collection[str] | Exception] = queue.SimpleQueue()
        self._metas: dict[str, Meta] = {}
        self._survey_wanted = threading.Event()
        self._stopped = threading.Event()
        self._file_watch = self._thread(self._watch_files)

    def __enter__(self) -> Follower:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __iter__(self) -> Iterator[Snapshot]:
        reader, survey, last = self._reader, None, None
        reader.sweep()
        self._metas = reader.metas()
        self._thread(self._watch_tmux).start()
        due = time.monotonic() + _FIRST_SURVEY_SECONDS
        try:
            for count in itertools.count():
                if self._stopped.is_set():
                    break
                changed: set[str] = set()
                for news in self._wait(due):
                    if isinstance(news, Exception):
                        raise news
                    if isinstance(news, Survey):
                        survey = news
                    else:
                        changed.update(news)
                reader.records.update(changed)
                if time.monotonic() >= due:
                    reader.sweep()
                    due = time.monotonic() + SWEEP_SECONDS
                if (metas := reader.metas()) != self._metas or any(map(_is_lock, changed)):
                    self._metas = metas
                    self.survey_now()
                snapshot = reader.snapshot(survey or Survey())
                if last is not None:
                    snapshot = snapshot._replace(timeline=self._timeline.refresh(snapshot))
                if snapshot != last or count == 1:  # The second has the log, even an empty one.
                    yield snapshot
                if last is None and not self._stopped.is_set():
                    self._file_watch.start()
                    due = time.monotonic() + _WATCH_STARTS_SECONDS  # For what comes before it has.
                    self._news.put(())  # Now that the fleet is on screen, read its log.
                last = snapshot
        finally:
            self.stop()

    def survey_now(self) -> None:
        """Look at tmux without waiting for the next sweep."""
        self._survey_wanted.set()

    def stop(self) -> None:
        self._stopped.set()
        self._survey_wanted.set()
        self._news.put(())
        if self._file_watch.is_alive():  # Its native code must not outlive the interpreter.
            self._file_watch.join(1)

    def _wait(self, until: float) -> list[Survey | Collection[str] | Exception]:
        news = []
        with suppress(queue.Empty):
            news.append(self._news.get(timeout=max(0, until - time.monotonic())))
            while True:
                news.append(self._news.get_nowait())
        return news

    def _thread(self, work: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:  # A thread that died unseen would be a false all-clear.
                self._news.put(error)

        return threading.Thread(target=run, name=work.__name__, daemon=True)

    def _watch_tmux(self) -> None:
        while not self._stopped.is_set():
            self._survey_wanted.clear()
            self._news.put(self._surveyor.survey(self._metas))
            self._survey_wanted.wait(SWEEP_SECONDS)

    def _watch_files(self) -> None:
        import watchfiles

        while not self._stopped.is_set():
            folders = self._folders()
            # With no folder yet, or no watches left on the system, the sweep does it all.
            with suppress(OSError, RuntimeError):
                for changes in (
                    watchfiles.watch(
                        *folders,
                        watch_filter=None,
                        recursive=False,
                        step=10,  # A change waits one or two steps, and each wakes the process.
                        debounce=20,
                        stop_event=self._stopped,
                        rust_timeout=int(SWEEP_SECONDS * 1000),
                        yield_on_timeout=True,
                        force_polling=False,
                    )
                    if folders
                    else ()
                ):
                    if changes:
                        self._news.put([path for _, path in changes])
                    if folders != self._folders():
                        break
            if folders == self._folders():
                self._stopped.wait(SWEEP_SECONDS)

    def _folders(self) -> dict[Path, int]:
        """Return the folders to watch, each with its inode: a replaced folder needs a new watch."""
        home, found = self._home, {}
        for folder in (
            home.state,
            home.data,
            home.config,
            *map(home.state.joinpath, _STATE_FOLDERS),
        ):
            with suppress(OSError):
                found[folder] = os.stat(folder).st_ino
        return found


def _is_lock(path: str) -> bool:
    return path.endswith("/.lock")
