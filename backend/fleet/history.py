"""The log read afresh from a home's files, however far back they go."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from backend.core.errors import Unreadable
from backend.core.files import list_names, modified, read_text
from backend.fleet import entries as build
from backend.fleet.snapshot import FIRST_MATE, Entry
from backend.home.capabilities import rules_of
from backend.home.inbox import read_notes
from backend.home.outcomes import latch_path, outcomes_path, parse_latch
from backend.home.paths import Home
from backend.home.status import is_task_log
from backend.home.tail import Tail
from backend.home.wakes import parse_wakes, queue_path

WHOLE_LOG_BYTES = 4 << 20
"""What ``whole_log`` reads, shared among the logs. ``stream_log`` has no limit."""

_LOOK_AHEAD = 200


def whole_log(
    home: Home, task: str | None = None, extra: Iterable[Entry] = ()
) -> tuple[Entry, ...]:
    """Return one task's log or the fleet's, oldest first. A ``gap`` stands for what is too old."""
    return tuple(stream_log(home, task, extra, WHOLE_LOG_BYTES))


def stream_log(
    home: Home, task: str | None = None, extra: Iterable[Entry] = (), budget: int | None = None
) -> Iterator[Entry]:
    """Yield every entry, in bounded memory.

    ``extra`` adds what the files do not hold: the outbox's messages, and the wakes in a
    snapshot's timeline, which leave the queue once they are acknowledged.
    """
    stamped = False
    with suppress(Unreadable):
        stamped = rules_of(home).stamped
    tasks = [id_ for id_ in logged_tasks(home) if task in (None, id_)]
    window = budget and max(budget // max(1, len(tasks)), 4 << 10)

    def log_of(task_id: str) -> Iterator[Entry]:
        def read(tail: Tail) -> Iterator[Entry]:
            return build.status_entries(task_id, tail, stamped)

        return _read(home.task_file(task_id, "status"), task_id, window, read)

    others = {e.id: e for e in extra if not e.id.startswith(("status/", "outcome/", "latch/"))}
    others = {entry.id: entry for entry in _small_records(home)} | others
    sources = [
        *map(log_of, tasks),
        _read(outcomes_path(home), "", budget, build.outcome_entries),
        [entry for _, entry in sorted(_placed(others.values()), key=itemgetter(0))],
    ]
    return (entry for entry in by_time(sources) if task in (None, entry.task))


def logged_tasks(home: Home) -> list[str]:
    """Return the id of every task that has a status log, with or without a record."""
    stems = (name[:-7] for name in list_names(home.state) if name.endswith(".status"))
    return sorted(filter(is_task_log, stems))


def by_time(sources: Iterable[Iterable[Entry]]) -> Iterator[Entry]:
    """Merge sources by time. Each keeps its own order, whatever its times say."""
    return map(itemgetter(1), heapq.merge(*map(_placed, sources), key=itemgetter(0)))


def _placed(source: Iterable[Entry]) -> Iterator[tuple[float, Entry]]:
    """An entry with no time stands with the last that had one, or else with the first to come."""
    rest = iter(source)
    head = list(islice(rest, _LOOK_AHEAD))
    place = next((entry.at for entry in head if entry.at), 0.0)
    for entry in chain(head, rest):
        place = entry.at or place
        yield place, entry


def _read(
    path: Path, task: str, window: int | None, read: Callable[[Tail], Iterator[Entry]]
) -> Iterator[Entry]:
    tail = Tail(path)
    try:
        tail.look(window)
        if tail.skipped:
            text = f"{tail.skipped:,} earlier bytes of {path.name}; an export has them all"
            yield Entry(f"gap/{task}", None, task, "gap", text, key=str(tail.skipped))
        yield from read(tail)
    except Unreadable as error:
        yield Entry(f"gap/{task}/unreadable", None, task, "gap", f"{path.name} {error.reason}")


def _small_records(home: Home) -> Iterator[Entry]:
    try:
        yield from build.note_entries(read_notes(home))
        yield from build.wake_entries(parse_wakes(read_text(queue_path(home)) or ""))
    except Unreadable as error:
        yield Entry("gap/inbox", None, FIRST_MATE, "gap", f"{error.path.name} {error.reason}")
    with suppress(Unreadable):
        if parse_latch(read_text(latch_path(home)) or "").tripped:
            yield build.latch_entry(True, modified(latch_path(home)))
