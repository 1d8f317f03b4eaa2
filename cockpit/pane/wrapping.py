"""Showing a row that is wider than the frame without losing any of it."""

import re
from functools import lru_cache
from typing import NamedTuple

from cockpit.paint.lines import Line, Pen, cut, span, text_of, text_width, width_of

# Rules and padding can be shortened with nothing lost, which keeps an agent's boxes whole.
_FILLER = re.compile(r"([ ─━═╌┄▀▄▁▔=_-])\1{3,}")
_MAX_INDENT = 8


class Piece(NamedTuple):
    """One row on screen, and the ranges of the pane's columns that it shows."""

    line: Line
    ranges: tuple[tuple[int, int], ...]
    indent: int = 0

    def column_at(self, x: int) -> int:
        x = max(0, x - self.indent)
        for start, end in self.ranges:
            if x < end - start:
                return start + x
            x -= end - start
        return self.ranges[-1][1] + x if self.ranges else 0

    def x_of(self, column: int) -> int:
        """Return where a column is drawn, or where it would be."""
        shown = sum(max(0, min(end, column) - start) for start, end in self.ranges)
        return self.indent + shown


@lru_cache(maxsize=512)
def wrapped(line: Line, width: int) -> tuple[Piece, ...]:
    whole = text_of(line)
    if text_width(whole) <= width:
        return (Piece(line, ((0, width),)),)
    text = whole.rstrip()
    used = text_width(text)
    if used <= width:
        return (Piece(cut(line, 0, width), ((0, width),)),)
    if ranges := _squeezed(text, used, width):
        return (
            Piece(tuple(part for start, end in ranges for part in cut(line, start, end)), ranges),
        )
    margin = min(len(text) - len(text.lstrip()), _MAX_INDENT, width // 4)
    pieces: list[Piece] = []
    start = 0
    while start < used:
        indent = margin if pieces else 0
        end = _break_before(line, start, start + width - indent, used)
        shown = ((" " * indent, Pen()), *cut(line, start, end))
        pieces.append(
            Piece(
                shown, ((start, max(end, start + width - indent) if end == used else end),), indent
            )
        )
        start = end
    return tuple(pieces)


def panned(line: Line, width: int, left: int) -> Piece:
    """Return a window on the row, with a mark at each side that has more."""
    text = text_of(line)
    shown = cut(line, left, left + width)
    if text_width(text.rstrip()) > left + width:
        shown = (*cut(shown, 0, width - 1), span("›", "accent"))
    if text.strip() and len(text) - len(text.lstrip()) < left:
        shown = (span("‹", "accent"), *cut(shown, 1, width_of(shown)))
    return Piece(shown, ((left, left + width),))


def _squeezed(text: str, used: int, width: int) -> tuple[tuple[int, int], ...]:
    """Return the columns left after shortening the longest fillers; none if that is too little."""
    excess, gaps = used - width, []
    for run in sorted(_FILLER.finditer(text), key=lambda run: -len(run[0])):
        if excess > 0 and (run.start() > 0 or run[1] != " " or len(run[0]) > 2 * _MAX_INDENT):
            start, size = text_width(text[: run.start()]) + 1, min(excess, len(run[0]) - 2)
            gaps.append((start, start + size))
            excess -= size
    if excess > 0:
        return ()
    edges = [0, *(edge for gap in sorted(gaps) for edge in gap), used]
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def _break_before(line: Line, start: int, limit: int, used: int) -> int:
    if limit >= used:
        return used
    # Half of a wide character reads as a space, so it too moves whole to the next row.
    text, ahead = text_of(cut(line, start, limit)), text_of(cut(line, start, limit + 1))
    if not ahead.startswith(text):
        text, limit = text[:-1], limit - 1
    words = text[: text.rfind(" ") + 1]
    if ahead.endswith(" ") or len(words) < len(text) * 0.6:
        return max(limit, start + 1)
    return start + text_width(words)
