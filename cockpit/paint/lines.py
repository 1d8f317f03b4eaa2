"""A line is a tuple of (text, pen) spans: hashable, cheap to compare, and never parsed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, split_text

from backend.core.text import one_line, plain
from themes import Colour

BOLD, DIM, ITALIC, UNDERLINE, REVERSE, HIDDEN, STRIKE = (1 << n for n in (1, 2, 3, 4, 7, 8, 9))
"""Each is one shifted by its SGR code."""


class Pen(NamedTuple):
    """A colour is a theme's role by name, or an agent's own choice."""

    fg: Colour | str = None
    bg: Colour | str = None
    flags: int = 0


Span = tuple[str, Pen]
Line = tuple[Span, ...]

_PLAIN = Pen("text")


def span(text: str, role: str = "text", flags: int = 0) -> Span:
    """Return our own words in a role's colour."""
    return text, Pen(role, None, flags)


def quoted(text: str, role: str = "text", flags: int = 0) -> Span:
    """Return somebody else's words, on one line and with nothing that a terminal would obey."""
    return span(one_line(text[:2000]), role, flags)


def badge(text: str, role: str) -> Span:
    """Return loud text. It is reversed, not given a background, so it stands out without colour."""
    return span(f" {text} ", role, REVERSE | BOLD)


def text_width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def width_of(line: Iterable[Span]) -> int:
    return sum(text_width(text) for text, _ in line)


def text_of(line: Iterable[Span]) -> str:
    return "".join(text for text, _ in line)


def cut(line: Line, start: int, end: int) -> Line:
    """Return the cells from ``start`` to ``end``. Half of a wide character becomes a space."""
    kept, left = [], 0
    for text, pen in line:
        if left >= end:
            break
        right = left + text_width(text)
        if right > start:
            if right > end:
                text = split_text(text, end - left)[0]
            if left < start:
                text = split_text(text, start - left)[1]
            kept.append((text, pen))
        left = right
    return tuple(kept)


def shortened(line: Line, width: int) -> Line:
    """Return a line no wider than ``width``, with an ellipsis if any of it is left out."""
    if width_of(line) <= width:
        return line
    kept = cut(line, 0, width - 1)
    return (*kept, ("…", kept[-1][1])) if kept else ()


def fitted(line: Line, width: int) -> Line:
    """Return a line exactly ``width`` wide."""
    spare = width - width_of(line)
    if spare < 0:
        line = shortened(line, width)
        spare = width - width_of(line)
    return (*line, (" " * spare, _PLAIN)) if spare > 0 else line


def spread(left: Line, right: Line, width: int) -> Line:
    """Return ``left`` and ``right`` at the two ends of a line. The left gives way."""
    room = width - width_of(right)
    if not right or room < 2:
        return fitted(left, width)
    return (*fitted(left, room - 1), (" ", _PLAIN), *right)


def joined(parts: Iterable[Line], separator: str = " · ") -> Line:
    line: Line = ()
    for part in filter(None, parts):
        line += (span(separator, "muted"), *part) if line else part
    return line


def on(line: Line, background: str) -> Line:
    """Return the line with a role's colour behind whatever has none of its own."""
    return tuple(
        (text, pen if pen.bg else Pen(pen.fg, background, pen.flags)) for text, pen in line
    )


def inverted(line: Line, start: int, end: int) -> Line:
    """Return the line with a range of cells in reverse video."""
    middle = cut(line, start, end)
    flipped = ((text, pen._replace(flags=pen.flags ^ REVERSE)) for text, pen in middle)
    return (*cut(line, 0, start), *flipped, *cut(line, end, width_of(line)))


def marked(line: Line, sought: str) -> Line:
    """Return the line with the first match of ``sought``, in any case, in reverse video."""
    text = text_of(line).lower() if sought else ""
    start = text.find(sought.lower()) if sought else -1
    if start < 0:
        return line
    left = text_width(text[:start])
    return inverted(line, left, left + text_width(sought))


def indented(text: str, width: int, indent: int, role: str = "text") -> Iterator[Line]:
    return ((span(" " * indent), *line) for line in paragraphs(text, width - indent, role))


def paragraphs(text: str, width: int, role: str = "text", flags: int = 0) -> Iterator[Line]:
    """Wrap somebody's text at spaces, keeping its line breaks."""
    width = max(width, 2)
    for paragraph in plain(text).expandtabs(4).split("\n"):
        row, used = "", -1
        for word in paragraph.split(" "):
            size = text_width(word)
            if used + 1 + size <= width:
                row, used = f"{row} {word}" if used >= 0 else word, used + 1 + size
                continue
            *full, last = chop_cells(word, width) or [""]
            yield from ((span(part, role, flags),) for part in filter(None, (row, *full)))
            row, used = last, text_width(last)
        yield (span(row, role, flags),)
