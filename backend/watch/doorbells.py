"""Ringing again for an instruction that a worker has not acknowledged, and then giving up."""

import time

from backend.core.files import first_line, modified, write_atomically
from backend.home.fields import parse_epoch
from backend.home.paths import Home
from backend.home.steering import pending_steers
from backend.send.doorbell import ring_doorbell
from backend.tmux.runner import Tmux
from backend.watch.queue import queue_wake
from backend.watch.sighting import Sighting

MAX_RINGS = 3


def ring_again(home: Home, tmux: Tmux, task_id: str, seen: Sighting, grace: float) -> None:
    oldest = next(iter(pending_steers(home, task_id)), None)
    if oldest is None or seen.busy:
        return
    state, escalated = oldest.parent / ".ring-state", oldest.parent / ".escalated"
    name, count, rung_at = [*first_line(state).split("\t"), "", ""][:3]
    rings, last = 0, modified(oldest) or time.time()
    if name == oldest.name:
        rings, last = parse_epoch(count) or 0, parse_epoch(rung_at) or 0
    if time.time() - last < grace or first_line(escalated) == oldest.name:
        return
    pane = seen.endpoint.pane
    if pane and not seen.endpoint.gone and rings < MAX_RINGS:
        # A ring that a draft or a dialog turns away counts too, or the first mate would never hear.
        write_atomically(state, f"{oldest.name}\t{rings + 1}\t{int(time.time())}\n", durable=False)
        ring_doorbell(home, tmux, task_id, pane, seen.meta.harness)
        return
    why = seen.trouble or f"{rings} rings went unanswered"
    queue_wake(home, "stale", seen.meta.target, f"{task_id}: has not read {oldest}; {why}")
    write_atomically(escalated, f"{oldest.name}\n", durable=False)
