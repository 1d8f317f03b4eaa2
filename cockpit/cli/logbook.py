"""The log as ``cockpit log`` prints it."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from backend.core.text import counted, one_line
from backend.fleet.entries import GREY_KINDS, entry_text, entry_time
from backend.fleet.follow import Follower
from backend.fleet.history import logged_tasks, stream_log
from backend.fleet.snapshot import FIRST_MATE, Entry
from backend.fleet.timeline import MAX_ENTRIES
from backend.home.meta import task_ids
from backend.home.paths import Home
from backend.send.journal import all_orders
from backend.send.orders import SPOKEN_KINDS
from backend.tmux.runner import default_tmux
from cockpit.cli.arguments import task_named
from cockpit.cli.ink import Ink
from cockpit.wording import CONDITIONS

_FIRST_READ_BYTES = 256 << 10


class Logbook:
    def __init__(self, home: Home, name: str | None, *, calm: bool) -> None:
        self._home, self._calm, self._ink = home, calm, Ink()
        self._printed: deque[str] = deque(maxlen=MAX_ENTRIES)
        self.task = None if name is None else _agent_named(home, name)

    def messages(self) -> list[Entry]:
        """Return what was sent from the cockpit, which the home's own files do not hold."""
        return [
            Entry(f"message/{o.id}", o.at, o.recipient, "message", f"{one_line(o.text)}{doubt}")
            for o in all_orders(self._home)
            if o.kind in SPOKEN_KINDS and not o.agent
            for doubt in ["" if o.receipt.delivered else f" ({o.receipt.state})"]
        ]

    def show(self, lines: int | None) -> None:
        self._print(self._last(lines))

    def follow(self, lines: int | None) -> None:
        with Follower(self._home, default_tmux()) as follower:
            snapshots = iter(follower)
            next(snapshots)  # It has no timeline yet.
            known: set[str] | None = None
            for snapshot in snapshots:
                entries = [*snapshot.timeline, *self.messages()]
                if known is None:
                    self.show(lines)
                    ahead = set(self._printed)  # The files may have been ahead of the snapshot.
                else:
                    fresh = (e for e in entries if e.id not in known and e.id not in ahead)
                    self._print(entry for entry in fresh if self.task in (None, entry.task))
                known = {entry.id for entry in entries}
                sys.stdout.flush()

    def _last(self, lines: int | None) -> Iterable[Entry]:
        """Read back only as far as it takes: until no log is cut short among the last entries."""
        budget = lines and _FIRST_READ_BYTES
        while True:
            entries = stream_log(self._home, self.task, self.messages(), budget)
            if not budget:
                return entries
            last = deque(entries, lines)
            if not any(entry.kind == "gap" and entry.key for entry in last):
                return last
            budget *= 8

    def _print(self, entries: Iterable[Entry]) -> None:
        for entry in _folded(entries) if self._calm else entries:
            self._printed.append(entry.id)
            grey = entry.operational or entry.kind in GREY_KINDS
            head, colon, rest = (entry_text(entry) if entry.kind else entry.text).partition(": ")
            mark = CONDITIONS.get(entry.kind)
            self._ink.row(
                (f"{entry_time(entry)}  ", "muted"),
                (head + colon, "muted" if grey else mark.role if mark else "strong"),
                (rest, "muted" if grey else ""),
            )


def _folded(entries: Iterable[Entry]) -> Iterator[Entry]:
    """As ``fold_runs``, but it only counts, so a log of any size streams through."""
    for operational, run in groupby(entries, lambda entry: entry.operational):
        for entry in run:
            if operational:
                rows = counted(1 + sum(1 for _ in run), "operational row")
                entry = entry._replace(kind="", text=f"▸ {rows}")
            yield entry


def _agent_named(home: Home, name: str) -> str:
    if name in (FIRST_MATE, "first-mate"):
        return FIRST_MATE
    return task_named(name, {*task_ids(home), *logged_tasks(home)})
