"""Since you left: what finished, failed and asked after the captain last looked."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError, Unreadable
from backend.core.files import read_text
from backend.core.settings import write_private
from backend.core.text import one_line
from backend.fleet.entries import status_entries
from backend.fleet.snapshot import Entry, Snapshot
from backend.home.paths import Home
from backend.home.status import StatusLog
from backend.home.tail import Tail

_READ_BYTES = 256 << 10
"""Of each log. A question that is still open is found however far back it lies."""


class Recap(NamedTuple):
    """False when nothing happened."""

    left: float | None = None
    finished: tuple[Entry, ...] = ()
    failed: tuple[Entry, ...] = ()
    asked: tuple[Entry, ...] = ()
    """Questions and blockers that are still open."""
    answered: tuple[Entry, ...] = ()
    """Those that were raised and settled meanwhile."""

    def __bool__(self) -> bool:
        return bool(self.finished or self.failed or self.asked or self.answered)


def mark_seen(snapshot: Snapshot, now: float | None = None) -> None:
    """Record that the captain has seen the fleet as it is. Old logs have no times, so by place."""
    seen = {
        "v": 1,
        "at": time.time() if now is None else now,
        "logs": {id_: log.last.offset for id_, log in _logs(snapshot).items()},
        "tasks": list(snapshot.tasks),
        "done": [row.id for row in snapshot.backlog if row.state == "done"],
    }
    with suppress(OSError):  # The next recap then reaches further back.
        write_private(_path(snapshot.home), json.dumps(seen), durable=False)


def since_you_left(snapshot: Snapshot) -> Recap:
    """Sum up what came after the last ``mark_seen``; nothing if there was none. It reads logs."""
    try:
        seen = json.loads(read_text(_path(snapshot.home)) or "")
        left, done, tasks = float(seen["at"]), set(seen["done"]), set(map(str, seen["tasks"]))
        offsets = {id_: int(offset) for id_, offset in seen["logs"].items()}
    except CockpitError, ValueError, LookupError, TypeError, AttributeError:
        return Recap()
    endings: dict[str, Entry] = {}
    questions: dict[str, Entry] = {}
    still_open: set[str] = set()
    for task_id, log in _logs(snapshot).items():
        offset = offsets.get(task_id, -1)
        offset = offset if offset <= log.last.offset else -1  # Else it is another log.
        for entry in _news(snapshot, task_id, offset) if offset < log.last.offset else ():
            if entry.kind in ("done", "failed"):
                endings[task_id] = entry
            elif entry.kind in ("decision", "blocked"):
                questions[entry.id] = entry
        task = snapshot.tasks.get(task_id)
        for event in task.decisions if task else log.decisions():
            if event.offset > offset:
                id_, text = f"status/{task_id}/{event.offset}", one_line(event.note)
                kind = "blocked" if event.verb == "blocked" else "decision"
                questions.setdefault(id_, Entry(id_, event.at, task_id, kind, text))
                still_open.add(id_)
    # A task that was cleaned up has no log left.
    landed = {r.id: r.title for r in snapshot.backlog if r.state == "done" and r.id not in done}
    gone = dict.fromkeys(sorted(tasks - snapshot.tasks.keys()), "cleaned up")
    for task_id, text in (gone | landed).items():
        if task_id:
            endings.setdefault(
                task_id, Entry(f"done/{task_id}", None, task_id, "done", one_line(text))
            )
    from_panes = tuple(
        Entry(need.id, need.since, need.task, "decision", need.summary)
        for need in snapshot.needs
        if need.kind in ("dialog", "asks") and (need.since or 0) > left
    )
    return Recap(
        left,
        tuple(entry for entry in endings.values() if entry.kind == "done"),
        tuple(entry for entry in endings.values() if entry.kind == "failed"),
        tuple(entry for entry in questions.values() if entry.id in still_open) + from_panes,
        tuple(entry for entry in questions.values() if entry.id not in still_open),
    )


def _news(snapshot: Snapshot, task_id: str, after: int) -> Iterator[Entry]:
    tail = Tail(snapshot.home.task_file(task_id, "status"), after + 1)
    with suppress(Unreadable):  # The snapshot lists it as a problem.
        tail.look(_READ_BYTES)
        yield from status_entries(task_id, tail, snapshot.rules.stamped)


def _logs(snapshot: Snapshot) -> dict[str, StatusLog]:
    return {**{id_: task.log for id_, task in snapshot.tasks.items()}, **snapshot.orphan_logs}


def _path(home: Home) -> Path:
    return home.private / "seen.json"
