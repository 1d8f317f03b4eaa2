"""A frame around lines, with facts in its border."""

from collections.abc import Sequence
from typing import NamedTuple

from cockpit.paint.lines import Line, fitted, shortened, span, width_of

ROUND, HEAVY, DOUBLE = "╭╮╰╯─│", "┏┓┗┛━┃", "╔╗╚╝═║"


class Border(NamedTuple):
    role: str = "border"
    shape: str = ROUND
    title: Line = ()
    top_right: Line = ()
    bottom_left: Line = ()
    bottom_right: Line = ()


def boxed(body: Sequence[Line], border: Border, width: int, height: int) -> list[Line]:
    """Return exactly ``height`` lines of ``width`` cells."""
    if width < 4 or height < 2:
        return [fitted((), width)] * height
    rows = [*body[: height - 2], *[()] * (height - 2 - len(body))]
    side = span(border.shape[5], border.role)
    return [
        _edge(border, border.shape[:2], border.title, border.top_right, width, keep_left=True),
        *[(side, *fitted(row, width - 2), side) for row in rows],
        _edge(border, border.shape[2:4], border.bottom_left, border.bottom_right, width),
    ]


def _edge(
    border: Border, corners: str, left: Line, right: Line, width: int, *, keep_left: bool = False
) -> Line:
    room = width - 2
    if keep_left:
        left = _padded(left, room)
        right = _padded(right, room) if width_of(left) + width_of(right) + 3 <= room else ()
    else:
        right = _padded(right, room)
        left = _padded(left, room - width_of(right) - 1)
    rule = border.shape[4] * (room - width_of(left) - width_of(right))
    role = border.role
    return (span(corners[0], role), *left, span(rule, role), *right, span(corners[1], role))


def _padded(label: Line, room: int) -> Line:
    if not label or room < 6:
        return ()
    if label[0][0].startswith(" "):  # A badge brings its own margin.
        return shortened(label, room)
    return (span(" "), *shortened(label, room - 2), span(" "))
