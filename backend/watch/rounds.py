"""Looking in on every agent: for stalls, unread instructions and replies that are owed."""

import time
from collections.abc import Callable
from typing import NamedTuple

from backend.core.files import first_line, modified, read_text, write_atomically
from backend.core.harnesses import harness_named
from backend.core.screen.dialog import read_dialog
from backend.core.screen.footer import shows_busy
from backend.core.text import counted
from backend.fleet.endpoints import Panes
from backend.fleet.snapshot import Endpoint
from backend.home.backlog import parse_backlog
from backend.home.backlog_edit import backlog_path
from backend.home.capabilities import LATEST
from backend.home.meta import Meta, read_meta, task_ids
from backend.home.paths import Home
from backend.home.status import open_decisions, read_status
from backend.tmux.capture import Frame, capture_many
from backend.tmux.runner import Tmux
from backend.watch.doorbells import ring_again
from backend.watch.queue import queue_wake, stale_path
from backend.watch.replies import ReplyChaser
from backend.watch.sighting import Sighting
from backend.watch.timing import Timing

_MAX_HEARTBEAT_DOUBLINGS = 4


class _Stall(NamedTuple):
    what: str
    turn: str
    """Changes when the agent does anything, so that each stall is reported once."""


class Rounds:
    def __init__(self, home: Home, tmux: Tmux, timing: Timing) -> None:
        self._home, self._tmux, self._timing = home, tmux, timing
        self._panes, self._replies = Panes(tmux), ReplyChaser(home, tmux)
        self._since: dict[str, tuple[_Stall, float]] = {}

    def __call__(self) -> None:
        home, sightings = self._home, self._look()
        self._since = {id_: since for id_, since in self._since.items() if id_ in sightings}
        for task_id, seen in sightings.items():
            self._notice_stall(task_id, seen)
            ring_again(home, self._tmux, task_id, seen, self._timing.doorbell)
        self._replies.advance(sightings)

    def _look(self) -> dict[str, Sighting]:
        metas = {id_: meta for id_ in task_ids(self._home) if (meta := read_meta(self._home, id_))}
        if not metas or self._panes.refresh().server.state == "silent":
            return {}
        endpoints = {id_: self._panes.endpoint(meta) for id_, meta in metas.items()}
        frames = capture_many(self._tmux, [e.pane for e in endpoints.values() if e.pane])
        return {
            id_: sighting(metas[id_], end, frames.get(end.pane) if end.pane else None)
            for id_, end in endpoints.items()
        }

    def _notice_stall(self, task_id: str, seen: Sighting) -> None:
        home = self._home
        if seen.busy:
            self._since.pop(task_id, None)
            stale_path(home, task_id).unlink(missing_ok=True)
            return
        records = (home.task_file(task_id, suffix) for suffix in ("status", "busy-state", "meta"))
        stall = _Stall(seen.trouble or "quiet", " ".join(str(modified(r)) for r in records))
        known, since = self._since.get(task_id, (None, 0.0))
        if stall != known:  # Seen twice at least: a window also closes in a cleanup or relaunch.
            self._since[task_id] = stall, time.monotonic()
            return
        waited = time.monotonic() - since
        if not seen.trouble and (waited < self._timing.stale or seen.meta.kind == "secondmate"):
            return
        if first_line(stale_path(home, task_id)) == (mark := " ".join(stall)):
            return
        log = read_status(home, task_id, LATEST)
        if seen.trouble or not (log.standing_pause or open_decisions(log, seen.meta.kind, LATEST)):
            what = seen.trouble or f"quiet for {waited:.0f} s after {log.last.verb or 'launch'}"
            queue_wake(home, "stale", seen.meta.target, f"{task_id}: {what}")
        write_atomically(stale_path(home, task_id), f"{mark}\n", durable=False)


def heartbeat(home: Home, seconds: float) -> Callable[[], None]:
    """Return a duty that wakes the first mate after a long silence, each time less often."""
    counter = home.state / ".wake-queue.seq"
    last, since, streak = first_line(counter), time.monotonic(), 0

    def beat() -> None:
        nonlocal last, since, streak
        if first_line(counter) != last:
            last, since, streak = first_line(counter), time.monotonic(), 0
        elif time.monotonic() - since >= seconds * 2 ** min(streak, _MAX_HEARTBEAT_DOUBLINGS):
            rows = parse_backlog(read_text(backlog_path(home)) or "")
            flying = sum(row.state == "in_flight" for row in rows)
            free = [r for r in rows if not (r.hold_reason or r.unresolved_blocker_ids)]
            ready = sum(row.state == "queued" and bool(row.id) for row in free)
            if flying or ready:
                detail = f"{counted(flying, 'task')} in flight, {ready} ready to start"
                queue_wake(home, "heartbeat", "heartbeat", detail)
                streak += 1
            last, since = first_line(counter), time.monotonic()

    return beat


def sighting(meta: Meta, endpoint: Endpoint, frame: Frame | None) -> Sighting:
    if frame is None or endpoint.gone:
        return Sighting(meta, endpoint)
    harness = endpoint.harness or meta.harness
    dialog = read_dialog(frame.rows, frame.cursor_y, harness)
    busy = not dialog and shows_busy(frame.rows, [harness_named(harness)])
    return Sighting(meta, endpoint, busy, dialog)
