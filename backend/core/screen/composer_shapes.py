"""Finding the input area on a screen by its outline. Rows here have no styles."""

import re
from collections.abc import Sequence
from typing import NamedTuple

SHELL_GLYPHS = ">$%#"
REPLY_BULLETS = "●⏺•✦"
INPUT_GLYPHS = ">❯›⟩→▌"
RESULT_GLYPHS = "⎿└"
EDGES = "│┃║╭╮╰╯┌┐└┘╔╗╚╝┏┓┗┛─━═╹|+▀▄▁▔"

# The top corners, the side, and the bottom corners.
_BOXES = ("╭╮│╰╯", "┌┐│└┘", "╔╗║╚╝", "┏┓┃┗┛", "++|++")
# A rule may carry a label, such as the number of rows that have scrolled out of the composer.
_RULE = re.compile(r"─{8,}|─{2,} [^─]{1,80} ─+")


class Shape(NamedTuple):
    kind: str
    """``box``, ``bar``, ``glyph``, ``rules``, or ``loose`` for a glyph's text past a blank row."""
    inner: range
    """The rows that can hold text."""
    outer: range
    """The same, with the frame."""


def is_rule(row: str) -> bool:
    return "─" in row and bool(_RULE.fullmatch(row.strip()))


def shape_at(rows: Sequence[str], y: int, glyphs: str) -> Shape | None:
    """Return the first shape that holds row ``y``."""
    framed = _box(rows, y) or _bar(rows, y)
    return framed or _glyph(rows, y, glyphs) or _between_rules(rows, y) or _loose(rows, y, glyphs)


def _between_rules(rows: Sequence[str], y: int) -> Shape | None:
    rules = [index for index, row in enumerate(rows) if is_rule(row)][-2:]
    if len(rules) < 2 or not rules[0] < y < rules[1]:
        return None
    return Shape("rules", range(rules[0] + 1, rules[1]), range(rules[0], rules[1] + 1))


def _ends(row: str) -> str:
    text = row.strip()
    return text[0] + text[-1] if len(text) > 1 else text


def _box(rows: Sequence[str], y: int) -> Shape | None:
    for corner, other_corner, side, left, right in map(tuple, _BOXES):
        if _ends(rows[y]) not in (side * 2, left + right):
            continue
        top, bottom = y - 1, y
        while top >= 0 and _ends(rows[top]) == side * 2:
            top -= 1
        while bottom < len(rows) and _ends(rows[bottom]) == side * 2:
            bottom += 1
        closed = top >= 0 and bottom < len(rows) and _ends(rows[bottom]) == left + right
        if closed and _ends(rows[top]) == corner + other_corner and bottom > top + 1:
            return Shape("box", range(top + 1, bottom), range(top, bottom + 1))
    return None


def _bar(rows: Sequence[str], y: int) -> Shape | None:
    def barred(index: int) -> bool:
        ends = _ends(rows[index]) if 0 <= index < len(rows) else ""
        return ends.startswith("┃") and ends != "┃┃"

    if not barred(y):
        return None
    top, bottom = y, y + 1
    while barred(top - 1):
        top -= 1
    while barred(bottom):
        bottom += 1
    if any(map(barred, range(bottom, len(rows)))):
        return None
    footed = bottom < len(rows) and rows[bottom].lstrip().startswith("╹")
    return Shape("bar", range(top, bottom), range(top, bottom + footed))


def _glyph(rows: Sequence[str], y: int, glyphs: str) -> Shape | None:
    def continues(row: str) -> bool:
        ends = _ends(row)
        return bool(ends) and ends[0] not in EDGES + SHELL_GLYPHS and ends[-1] not in EDGES

    prompts = tuple(glyphs)
    top = next((i for i in range(y, -1, -1) if rows[i].lstrip().startswith(prompts)), None)
    if top is None or not all(map(continues, rows[top + 1 : y + 1])):
        return None
    if ruled := _between_rules(rows, y):
        return ruled._replace(kind="glyph" if ruled.inner.start == top else "rules")
    return Shape("glyph", range(top, y + 1), range(top, y + 1))


def _loose(rows: Sequence[str], y: int, glyphs: str) -> Shape | None:
    if not rows[y].strip():
        return None
    for top in range(y, -1, -1):
        if rows[top].startswith(tuple(glyphs)) and top < y:
            return Shape("loose", range(top, y + 1), range(top, y + 1))
        if rows[top][:2].strip():
            break
    return None
