"""Which of a pane's changed rows to draw now, when the link cannot take them all."""

import time
from collections.abc import Callable, Sequence

from cockpit.paint.lines import Line

_MOST_NEW_ROWS = 5
_SETTLED_SECONDS = 0.25


class Rations:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.owed = False
        """Whether some rows were held back."""
        self._clock = clock
        self._before: Sequence[Line] = ()
        self._changed_at: dict[int, float] = {}
        self._next_row = 0

    def choose(
        self,
        changed: list[int],
        lines: Sequence[Line],
        allowance: float | None,
        cost: Callable[[int], int],
        cursor_row: int,
        *,
        jammed: bool = False,
    ) -> list[int]:
        """Draw what is new at once, such as an echo. Rows that only moved take their turns.

        A row that has stopped changing is about to be read, so only a jam holds it back.
        """
        before, self._before, self.owed = self._before, lines, False
        waiting, self._changed_at = self._changed_at, {}
        # A new top border means another agent or route, which is never shown half-way.
        if allowance is None or not changed or changed[0] == 0:
            return changed
        known = set(before)
        new = [y for y in changed if lines[y] not in known]
        chosen = set(new if len(new) <= _MOST_NEW_ROWS else {cursor_row}.intersection(new))
        if allowance < 1 and len(new) > 1:  # The link is full: only what may be an echo goes.
            chosen = {new[0], cursor_row} & chosen
        now = self._clock()
        self._changed_at = {
            y: waiting[y] if y in waiting and lines[y] == before[y] else now for y in changed
        }
        if not jammed:
            chosen.update(y for y, at in self._changed_at.items() if now - at > _SETTLED_SECONDS)
        allowance -= sum(map(cost, chosen))
        for y in sorted(set(changed) - chosen, key=lambda y: (y < self._next_row, y)):
            if allowance <= 0:
                self._next_row, self.owed = y, True
                break
            chosen.add(y)
            allowance -= cost(y)
        return sorted(chosen)
