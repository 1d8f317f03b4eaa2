"""Turning a captured row into spans. Colours are kept; every other sequence is dropped."""

import re
from functools import lru_cache

from backend.core.text import plain
from cockpit.paint.lines import BOLD, DIM, UNDERLINE, Line, Pen, Span, text_width, width_of
from themes import Colour

# tmux marks the line-drawing character set with SO and SI, and it carries on like a colour.
_DRAWING = 1 << 20
_DRAWN = str.maketrans("`afgjklmnopqrstuvwxyz{|}~", "◆▒°±┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")
_CHANGE = re.compile(r"\x1b\[([0-9;:]*)m|([\x0e\x0f])")
_SETS = {1, 2, 3, 4, 7, 8, 9}


@lru_cache(maxsize=512)
def parse_row(row: str, pen: Pen) -> tuple[Line, Pen]:
    """Return a row's spans, and the pen that the next row starts with."""
    spans: list[Span] = []
    parts = _CHANGE.split(row)
    for index in range(0, len(parts), 3):
        if index:
            pen = _changed(pen, parts[index - 1] or parts[index - 2])
        text = parts[index]
        if not text.isprintable():
            text = plain(text).replace("\u2063", "")
            if "\t" in text:
                text = _expand_tabs(text, width_of(spans))
        if text and pen.flags & _DRAWING:
            spans.append((text.translate(_DRAWN), pen._replace(flags=pen.flags ^ _DRAWING)))
        elif text:
            spans.append((text, pen))
    return tuple(spans), pen


def pen_after(row: str, pen: Pen) -> Pen:
    for codes, shift in _CHANGE.findall(row):
        pen = _changed(pen, shift or codes)
    return pen


def _expand_tabs(text: str, column: int) -> str:
    done, *pieces = text.split("\t")
    for piece in pieces:
        done += " " * (8 - (column + text_width(done)) % 8) + piece
    return done


@lru_cache(maxsize=4096)
def _changed(pen: Pen, change: str) -> Pen:
    fg, bg, flags = pen
    if change in ("\x0e", "\x0f"):
        return Pen(fg, bg, flags | _DRAWING if change == "\x0e" else flags & ~_DRAWING)
    groups = [[int(n[:4] or 0) for n in group.split(":")] for group in change.split(";")]
    while groups:
        code, *arguments = groups.pop(0)
        if code in (38, 48, 58):
            if not arguments and groups:
                count = 2 if groups[0] == [5] else 4
                arguments, groups = [group[0] for group in groups[:count]], groups[count:]
            colour = _colour(arguments)
            fg, bg = (colour if code == 38 else fg), (colour if code == 48 else bg)
        elif code == 0:
            fg, bg, flags = None, None, flags & _DRAWING
        elif code == 4 and arguments == [0]:
            flags &= ~UNDERLINE
        elif code in _SETS:
            flags |= 1 << code
        elif code == 22:
            flags &= ~(BOLD | DIM)
        elif code in (23, 24, 27, 28, 29):
            flags &= ~(1 << code - 20)
        elif code // 10 in (3, 9):
            fg = _basic(code, bright=code >= 90)
        elif code // 10 in (4, 10):
            bg = _basic(code, bright=code >= 100)
    return Pen(fg, bg, flags)


def _basic(code: int, *, bright: bool) -> Colour:
    return code % 10 + 8 * bright if code % 10 < 8 else None


def _colour(arguments: list[int]) -> Colour:
    if len(arguments) == 2 and arguments[0] == 5:
        return arguments[1] & 255
    if len(arguments) >= 4 and arguments[0] == 2:
        red, green, blue = (number & 255 for number in arguments[-3:])
        return red, green, blue
    return None
