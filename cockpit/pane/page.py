"""A captured pane laid out for a frame. Only the rows that are looked at are ever parsed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backend.core.text import counted
from backend.tmux.capture import Frame
from cockpit.paint.ansi import parse_row, pen_after
from cockpit.paint.lines import Line, Pen, cut, span, text_of
from cockpit.pane.wrapping import Piece, panned, wrapped

_PEN_LOOKBACK_ROWS = 200
"""A colour left on for longer than this is lost when jumping deep into history."""

Point = tuple[int, int]
"""A row of the capture, and a column."""


class Shown(NamedTuple):
    row: int
    piece: Piece


class Page:
    def __init__(
        self, frame: Frame, width: int, pan: int | None = None, folds: Sequence[range] = ()
    ) -> None:
        """``pan`` is the first column to show, or None to wrap wide rows."""
        self.frame = frame
        self._width = width
        self._pan = pan
        self.folds = {row: fold for fold in folds for row in fold}
        self._pens: dict[int, Pen] = {0: Pen()}
        self._lines: dict[int, Line] = {}

    def line(self, row: int) -> Line:
        if row not in self._lines:
            self._lines[row], self._pens[row + 1] = parse_row(self.frame.rows[row], self._pen(row))
        return self._lines[row]

    def pieces(self, row: int) -> tuple[Piece, ...]:
        if fold := self.folds.get(row):
            # The count stands on the last row, so that it shows even if the first is out of view.
            count = (span(f"▸ {counted(len(fold), 'operational row')}", "muted"),)
            return (Piece(count, ()),) if row == fold[-1] else ()
        if self._pan is not None:
            return (panned(self.line(row), self._width, self._pan),)
        return wrapped(self.line(row), self._width)

    @property
    def last_row(self) -> int:
        """The last row that holds anything, or the cursor's if that is lower."""
        rows = range(len(self.frame.rows) - 1, self.frame.cursor_y, -1)
        return next((row for row in rows if text_of(self.line(row)).strip()), self.frame.cursor_y)

    def top_ending_at(self, row: int, height: int) -> int:
        """Return the highest row from which ``row`` is still in view."""
        top, room = row, height - len(self.pieces(row))
        while top > 0 and (room := room - len(self.pieces(top - 1))) >= 0:
            top -= 1
        return top

    def live_top(self, height: int) -> int:
        """Show the screen from its top, scrolled only enough for its last row and its cursor."""
        frame = self.frame
        first = len(frame.rows) - frame.height
        if frame.height <= height and frame.width <= self._width and not first:
            return 0
        top = max(first, self.top_ending_at(self.last_row, height))
        return min(top, frame.cursor_y) if frame.cursor_visible else top

    def shown_from(self, top: int, height: int) -> list[Shown]:
        shown: list[Shown] = []
        for row in range(top, len(self.frame.rows)):
            if len(shown) >= height:
                break
            shown += [Shown(row, piece) for piece in self.pieces(row)]
        return shown[:height]

    def text_between(self, start: Point, end: Point) -> str:
        """Folded rows are included."""
        if fold := self.folds.get(start[0]):
            start = fold.start, 0
        if end[0] in self.folds:
            end = end[0], self.frame.width

        def rows() -> Iterator[str]:
            for row in range(start[0], end[0] + 1):
                left = start[1] if row == start[0] else 0
                right = end[1] + 1 if row == end[0] else self.frame.width
                yield text_of(cut(self.line(row), left, right)).rstrip()

        return "\n".join(rows())

    def _pen(self, row: int) -> Pen:
        if row not in self._pens:
            earliest = max(0, row - _PEN_LOOKBACK_ROWS)
            known = next((r for r in range(row, earliest, -1) if r in self._pens), earliest)
            pen = self._pens.get(known, Pen())
            for earlier in range(known, row):
                pen = self._pens[earlier + 1] = pen_after(self.frame.rows[earlier], pen)
        return self._pens[row]
