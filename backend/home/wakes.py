"""``state/.wake-queue``: the notices that rouse the first mate. Rows stay until acknowledged."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from backend.core.files import append_line, first_line, write_atomically
from backend.home.capabilities import Rules
from backend.home.fields import parse_epoch
from backend.home.paths import Home


class Wake(NamedTuple):
    epoch: str
    seq: str
    kind: str
    key: str
    payload: str


def queue_path(home: Home) -> Path:
    return home.state / ".wake-queue"


def queue_lock(home: Home) -> Path:
    return home.state / ".wake-queue.lock"


def parse_wakes(text: str) -> tuple[Wake, ...]:
    rows = (line.split("\t", 4) for line in text.split("\n"))
    return tuple(Wake(*row) for row in rows if len(row) == 5)


def deduplicated(wakes: Iterable[Wake]) -> tuple[Wake, ...]:
    """Keep one row for each kind and key: the last row's content at the first row's place."""
    latest = {(wake.kind, wake.kind != "heartbeat" and wake.key): wake for wake in wakes}
    return tuple(latest.values())


def append_wake(home: Home, rules: Rules, kind: str, key: str, payload: str) -> Wake:
    """Queue a wake. The caller holds ``queue_lock``, often around bookkeeping of its own."""
    _mark_unpresented(home, rules)
    counter = home.state / ".wake-queue.seq"
    seq = (parse_epoch(first_line(counter)) or 0) + 1
    write_atomically(counter, f"{seq}\n", durable=False)
    flat = str.maketrans("\t\r\n", "   ")
    wake = Wake(str(int(time.time())), str(seq), kind, key.translate(flat), payload.translate(flat))
    append_line(queue_path(home), "\t".join(wake))
    return wake


def _mark_unpresented(home: Home, rules: Rules) -> None:
    """Update ``.watcher-down``, by which a watcher notices rows that it did not add itself."""
    from backend.home.locks import locked  # Readers need none of it, and start faster without.

    marker = home.state / ".watcher-down"
    with locked(home.state / ".watcher-down.lock"):
        status, phase, generation = [*first_line(marker).split(":", 2), "", ""][:3]
        keep = status == "pending" or (
            status == "announced" and (phase == "handling" or not rules.stamped)
        )
        if not (keep and generation):
            status, generation = (
                "pending",
                f"{os.getpid()}.{int(time.time())}.{os.urandom(3).hex()}",
            )
        status = "pending" if rules.stamped else status
        write_atomically(marker, f"{status}:downtime:{generation}\n", durable=False)
