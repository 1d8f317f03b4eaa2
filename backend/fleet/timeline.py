"""The log: one timeline of status events, notes, wakes and supervision outcomes."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from backend.core.errors import Unreadable
from backend.core.files import modified
from backend.fleet import entries as build
from backend.fleet.history import by_time, whole_log
from backend.fleet.records import Records
from backend.fleet.snapshot import Entry, Snapshot
from backend.home.inbox import Note
from backend.home.outcomes import Latch, latch_path, outcomes_path, parse_latch
from backend.home.status import StatusLog
from backend.home.tail import Tail
from backend.home.wakes import Wake

__all__ = ["Entry", "Run", "Timeline", "fold_runs", "merged", "whole_log"]

MAX_ENTRIES = 4000
MAX_TEXT_CHARS = 2000
"""``whole_log`` has the rest of a longer line."""

_READ_BYTES = 512 << 10
"""Of what a log has gained since the last look. At the first, the logs share it."""
_MIN_READ_BYTES = 2 << 10
_LIVE_SECONDS = 10
"""A line that came between two looks this close together is known to have come then."""


class Run(NamedTuple):
    """Operational entries that calm shows as one row."""

    entries: tuple[Entry, ...]

    @property
    def id(self) -> str:
        """It stays the same as the run grows."""
        return f"run/{self.entries[0].id}"


def fold_runs(entries: Iterable[Entry]) -> tuple[Entry | Run, ...]:
    rows: list[Entry | Run] = []
    for operational, group in groupby(entries, lambda entry: entry.operational):
        run = tuple(group)
        rows += [Run(run)] if operational else run
    return tuple(rows)


def merged(entries: Sequence[Entry], extra: Iterable[Entry]) -> tuple[Entry, ...]:
    """Return ``entries`` with ``extra``, such as the outbox's messages, each placed by its time."""
    waiting = sorted(extra, key=lambda entry: entry.at or 0)
    backward: list[Entry] = []
    for entry in reversed(entries):
        while waiting and entry.at is not None and (waiting[-1].at or 0) >= entry.at:
            backward.append(waiting.pop())
        backward.append(entry)
    # With no time to go by, what the cockpit did itself is more likely the newer.
    known = next((n for n, entry in enumerate(reversed(backward)) if entry.at), len(backward))
    backward.reverse()
    return (*backward[:known], *waiting, *backward[known:])


class Timeline:
    """The newest entries. What it has shown keeps its place, and what is new goes last."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._entries: dict[str, Entry] = {}
        self._shown: tuple[Entry, ...] = ()
        self._logs: dict[str, tuple[StatusLog, Tail]] = {}
        self._outcomes = Tail(outcomes_path(records.home))
        self._latch = Latch("", False)
        self._wakes: tuple[Wake, ...] = ()
        self._notes: tuple[Note, ...] = ()
        self._looked = 0.0
        self._stale = False

    def refresh(self, snapshot: Snapshot) -> tuple[Entry, ...]:
        """Return the timeline: the same object for as long as it is unchanged."""
        now = time.time()
        live, self._looked = 0 <= now - self._looked < _LIVE_SECONDS, now
        news = [*self._read_logs(live), self._read_outcomes(), self._read_latch()]
        if snapshot.wakes is not self._wakes:
            known = set(self._wakes)
            wakes = [wake for wake in snapshot.wakes[-MAX_ENTRIES:] if wake not in known]
            news.append(list(build.wake_entries(wakes)))
        if snapshot.notes is not self._notes:
            told = {entry.id for entry in build.note_entries(self._notes)}
            fresh = (entry for entry in build.note_entries(snapshot.notes) if entry.id not in told)
            news.append([e._replace(at=e.at or (now if live else None)) for e in fresh])
        self._wakes, self._notes = snapshot.wakes, snapshot.notes
        for entry in by_time(filter(None, news)):
            if len(entry.text) > MAX_TEXT_CHARS:
                entry = entry._replace(text=entry.text[: MAX_TEXT_CHARS - 1] + "…")
            if self._entries.get(entry.id) != entry:
                self._entries[entry.id], self._stale = entry, True
        if self._stale:
            for id_ in list(islice(self._entries, max(0, len(self._entries) - MAX_ENTRIES))):
                del self._entries[id_]
            self._shown, self._stale = tuple(self._entries.values()), False
        return self._shown

    def _read_logs(self, live: bool) -> Iterator[list[Entry]]:
        records, logs = self._records, self._logs
        changed = [
            (task_id, task.log)
            for task_id, task in records.tasks.items()
            if task_id not in logs or logs[task_id][0] is not task.log
        ]
        for task_id, log in changed:
            first = task_id not in logs
            tail = Tail(records.home.task_file(task_id, "status")) if first else logs[task_id][1]
            logs[task_id] = log, tail
            with suppress(Unreadable):  # The records list it as a problem.
                tail.look(max(_MIN_READ_BYTES, _READ_BYTES // (len(changed) if first else 1)))
                if tail.rewritten or (first and live):
                    self._forget(f"status/{task_id}/")
                # A log that was moved into place, or rewritten, holds lines of any age.
                appended = live and not (first or tail.rewritten)
                yield list(
                    build.status_entries(task_id, tail, records.rules.stamped, live=appended)
                )
        for task_id in logs.keys() - records.tasks.keys():
            del logs[task_id]

    def _forget(self, prefix: str) -> None:
        for id_ in [id_ for id_ in self._entries if id_.startswith(prefix)]:
            del self._entries[id_]
            self._stale = True

    def _read_outcomes(self) -> list[Entry]:
        if (path := outcomes_path(self._records.home)) != self._outcomes.path:
            self._outcomes = Tail(path)
        with self._records.cache.reporting(path):
            if self._outcomes.look(_READ_BYTES // 4):
                return list(build.outcome_entries(self._outcomes))
        return []

    def _read_latch(self) -> list[Entry]:
        path, before = latch_path(self._records.home), self._latch
        self._latch = latch = self._records.cache.parsed(path, parse_latch) or before
        recovered = before.tripped and not latch.tripped and before.key == latch.key
        if recovered or (latch.tripped and latch != before):
            return [build.latch_entry(latch.tripped, modified(path))]
        return []
