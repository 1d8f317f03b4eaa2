"""An own home's wakes: queued, delivered, and gone only once the first mate acknowledges them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from backend.core.files import append_line, first_line, read_text, write_atomically
from backend.core.processes import identity
from backend.home.capabilities import LATEST
from backend.home.fields import parse_epoch
from backend.home.locks import locked
from backend.home.paths import Home
from backend.home.wakes import Wake, append_wake, deduplicated, parse_wakes, queue_lock, queue_path
from backend.send.speaker import speaking_agent

MAX_PAYLOAD_CHARS = 4000

_MAX_LOG_BYTES = 256 << 10


def queue_wake(home: Home, kind: str, key: str, detail: str) -> None:
    """Queue a ``signal``, ``stale``, ``check`` or ``heartbeat``. One key is shown once."""
    with locked(queue_lock(home)):
        append_wake(home, LATEST, kind, key, f"{kind}: {detail}"[:MAX_PAYLOAD_CHARS])


def told(home: Home, deed: str) -> str:
    """The first mate stays in charge, so it hears of what the captain did without it."""
    if not speaking_agent():
        queue_wake(home, "check", f"captain:{os.urandom(4).hex()}", f"the captain {deed}")
    return deed


def waiting_wakes(home: Home) -> tuple[Wake, ...]:
    return deduplicated(_rows(home))


def number_of(wake: Wake) -> int:
    return parse_epoch(wake.seq) or 0


def drain(home: Home) -> tuple[Wake, ...]:
    """Return every waiting row, oldest first, for the first mate. They stay in the queue."""
    latest = {wake.payload: wake for wake in _rows(home)}
    wakes = tuple(sorted(latest.values(), key=number_of))
    log_delivery(home, wakes)
    return wakes


def acknowledge(home: Home, through: int) -> None:
    """Drop the rows up to this number. Any that came after the drain stay."""
    _drop(home, lambda wake: number_of(wake) <= through)


def log_delivery(home: Home, wakes: Sequence[Wake]) -> None:
    """Log the wakes that the first mate is told of for the first time."""
    cursor, log = home.state / ".wake-delivered", home.state / ".watch-deliveries.log"
    with locked(queue_lock(home)):
        last = parse_epoch(first_line(cursor)) or 0
        if fresh := [wake for wake in wakes if number_of(wake) > last]:
            sender = f"{os.getpid()}\t{identity(os.getpid())}"
            append_line(log, "\n".join(f"{sender}\t{wake.payload}" for wake in fresh))
            write_atomically(cursor, f"{max(map(number_of, fresh))}\n", durable=False)
            if log.stat().st_size > _MAX_LOG_BYTES:
                kept = (read_text(log) or "")[-_MAX_LOG_BYTES // 2 :].partition("\n")[2]
                write_atomically(log, kept, durable=False)


def seen_path(home: Home, task_id: str) -> Path:
    """How much of a task's log has been turned into wakes."""
    return home.state / f".seen-{task_id}_status"


def stale_path(home: Home, task_id: str) -> Path:
    """The last stall of a task that was reported."""
    return home.state / f".stale-{task_id}"


def forget_task(home: Home, task_id: str) -> None:
    """Drop the wakes and the bookkeeping of a task that is gone."""
    _drop(home, lambda w: w.key == f"{task_id}.status" or w.key.endswith(f":fm-{task_id}"))
    seen_path(home, task_id).unlink(missing_ok=True)
    stale_path(home, task_id).unlink(missing_ok=True)


def _rows(home: Home) -> tuple[Wake, ...]:
    return parse_wakes(read_text(queue_path(home)) or "")


def _drop(home: Home, unwanted: Callable[[Wake], bool]) -> None:
    with locked(queue_lock(home)):
        rows = _rows(home)
        kept = [wake for wake in rows if not unwanted(wake)]
        if len(kept) < len(rows):
            write_atomically(queue_path(home), "".join("\t".join(wake) + "\n" for wake in kept))
