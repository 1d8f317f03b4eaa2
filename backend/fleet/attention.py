"""What the captain has been told of, and has put off. It is kept outside the home."""

import json
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from backend.core.errors import CockpitError
from backend.core.files import modified, read_text
from backend.core.settings import write_private
from backend.fleet.recap import Recap, mark_seen, since_you_left
from backend.fleet.snapshot import Need, Snapshot
from backend.home.paths import Home

__all__ = ["Attention", "Recap", "mark_seen", "since_you_left"]

_FLICKER_SECONDS = 8
"""An item that is back this soon is the same one: a pane that redraws hides it for a moment."""


class _Mark(NamedTuple):
    words: int
    """A checksum, so that the file holds no message."""
    since: float | None
    announced: bool = False
    snoozed_until: float = 0
    missing_since: float = 0

    def fits(self, need: Need, now: float) -> bool:
        asked_again = self.since and need.since and self.since != need.since and not need.from_pane
        lapsed = self.missing_since and abs(now - self.missing_since) > _FLICKER_SECONDS
        return self.words == _checksum(need) and not asked_again and not lapsed


class Attention:
    """Call ``announce`` with every snapshot. Cockpits on the same home share what it keeps."""

    def __init__(
        self, home: Home, *, read_only: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        self._path, self._read_only, self._clock = home.private / "attention.json", read_only, clock
        self._marks: dict[str, _Mark] = {}
        self._version: float | None = None
        self._load()

    def awake(self, needs: Iterable[Need]) -> tuple[Need, ...]:
        """Return the items that are not snoozed. It reads no file."""
        return tuple(need for need in needs if not self.is_snoozed(need))

    def is_snoozed(self, need: Need) -> bool:
        return self._clock() < self._mark_of(need).snoozed_until

    def snooze(self, need: Need, seconds: float | None = None) -> None:
        """Put an item off until it changes, or until ``seconds`` have passed if that is sooner."""
        self._set(need, float("inf") if seconds is None else self._clock() + seconds)

    def unsnooze(self, need: Need) -> None:
        self._set(need, 0)

    def announce(self, snapshot: Snapshot) -> tuple[Need, ...]:
        """Return the items that are new or have changed. None is returned twice."""
        self._load()
        now, marks = self._clock(), {need.id: self._mark_of(need) for need in snapshot.needs}
        fresh = tuple(need for need in snapshot.needs if not marks[need.id].announced)
        marks = {id_: mark._replace(announced=True) for id_, mark in marks.items()}
        # What cannot be seen has not gone away.
        blind = snapshot.server.state == "silent"
        for id_, mark in self._marks.items():
            gone = mark.missing_since or (0 if blind else now)
            if id_ not in marks and not (gone and abs(now - gone) > _FLICKER_SECONDS):
                marks[id_] = mark._replace(missing_since=gone)
        with suppress(OSError):  # On a full disk it is still remembered until the app ends.
            self._save(marks)
        return fresh

    def _mark_of(self, need: Need) -> _Mark:
        mark = self._marks.get(need.id)
        if mark and mark.fits(need, self._clock()):
            return mark._replace(missing_since=0)
        return _Mark(_checksum(need), need.since)

    def _set(self, need: Need, until: float) -> None:
        self._load()
        mark = self._mark_of(need)._replace(announced=True, snoozed_until=until)
        self._save({**self._marks, need.id: mark})

    def _load(self) -> None:
        if (version := modified(self._path)) != self._version:
            self._version = version
            with suppress(CockpitError, ValueError, LookupError, TypeError, AttributeError):
                stored = json.loads(read_text(self._path) or "")["marks"]
                self._marks = {
                    id_: _Mark(words, since, told, float(until), float(missing))
                    for id_, (words, since, told, until, missing) in stored.items()
                }

    def _save(self, marks: dict[str, _Mark]) -> None:
        changed, self._marks = marks != self._marks, marks
        if changed and not self._read_only:
            write_private(self._path, json.dumps({"v": 1, "marks": marks}), durable=False)
            self._version = modified(self._path)


def _checksum(need: Need) -> int:
    return zlib.crc32(need.summary.encode(errors="replace"))
