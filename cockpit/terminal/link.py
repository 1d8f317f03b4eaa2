"""How much the terminal's link can take just now, so that nothing queues ahead of a key's echo.

A slow link shows itself in two ways: a write blocks, or the terminal's answer to a status query
comes late. Only the second sees through ssh, which buffers megabytes.
"""

import time
from collections.abc import Callable

QUERY, ANSWER = "\x1b[5n", "\x1b[0n"

_LATE_SECONDS = 0.05
_SLOW_RATE, _SLOWEST_RATE, _FREE_RATE = 64_000, 4_000, 1_000_000
"""Bytes a second: the first limit, the last, and the one above which there is none."""
_BURST_SECONDS = 0.03
_DRAIN_SECONDS = 0.3
_SHORTEST_HOLD, _LONGEST_HOLD = 0.5, 120.0
_QUERY_AFTER_BYTES = 2048


class Link:
    """The writer's thread reports what it writes; the app asks for its allowance."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.listening = False
        """Whether answers are being read. One that is not would end up at the shell's prompt."""
        self._clock = clock
        self._rate: float | None = None
        self._paid_until = 0.0
        self._hold = _SHORTEST_HOLD
        self._jammed_at = self._changed_at = float("-inf")
        self._writing_since: float | None = None
        self._asked_at: float | None = None
        self._quickest_answer = float("inf")
        self._unasked_bytes = _QUERY_AFTER_BYTES

    @property
    def awaits_answer(self) -> bool:
        return self._asked_at is not None and self._quickest_answer < float("inf")

    def before_write(self, size: int) -> str:
        """Return a query to put ahead of the write, if one is due."""
        self._writing_since = now = self._clock()
        if self._rate:
            self._paid_until = max(self._paid_until, now) + size / self._rate
        self._unasked_bytes += size
        if not self.listening or self._asked_at or self._unasked_bytes < _QUERY_AFTER_BYTES:
            return ""
        self._asked_at, self._unasked_bytes = now, 0
        return QUERY

    def after_write(self) -> None:
        self.jammed()
        self._writing_since = None

    def answered(self) -> None:
        self.jammed()
        if (asked := self._asked_at) is not None:
            self._quickest_answer = min(self._quickest_answer, self._clock() - asked)
        self._asked_at = None

    def forget_query(self) -> None:
        self._asked_at = None

    def allowance(self) -> float | None:
        """Return how many bytes of what can wait may be written now; None for any number."""
        now = self._clock()
        if self.jammed():
            return 0
        if self._rate and now - self._changed_at > self._hold:
            self._rate, self._changed_at = self._rate * 2, now
        if self._rate is None or self._rate > _FREE_RATE:
            self._rate = None
            return None
        return max(0.0, _BURST_SECONDS - max(0.0, self._paid_until - now)) * self._rate

    def jammed(self) -> bool:
        """Slow down if the link is jammed, and return whether it is."""
        now, writing, asked = self._clock(), self._writing_since, self._asked_at
        blocked = writing is not None and now - writing > _LATE_SECONDS
        late = asked is not None and now - asked > self._quickest_answer + _LATE_SECONDS
        if not (blocked or late):
            return False
        if now - self._jammed_at > _DRAIN_SECONDS * 2:  # Otherwise it is still the same jam.
            # One jam is a hiccup. Each that follows a try at more speed puts off the next try.
            again = now - self._changed_at < max(self._hold, 2) * 2
            self._hold = min(self._hold * 6, _LONGEST_HOLD) if again else _SHORTEST_HOLD
            self._rate = max(_SLOWEST_RATE, min(_SLOW_RATE, (self._rate or _FREE_RATE) / 2))
        self._jammed_at = self._changed_at = now
        self._paid_until = now + _DRAIN_SECONDS
        return True


LINK = Link()
"""A process has one terminal."""
