"""A widget that draws its own lines, and repaints only those that differ."""

from collections.abc import Iterable
from typing import Protocol, cast

from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from cockpit.paint.lines import Line, fitted
from cockpit.paint.painter import Painter


class HasPainter(Protocol):
    painter: Painter


class Asked(Message):
    """A click asked for an action, or for a key of the composer's."""

    def __init__(self, action: str) -> None:
        super().__init__()
        self.action = action


class Canvas(Widget, inherit_bindings=False):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._strips: list[Strip] = []
        self._drawn_for: object = None

    def draw(self, width: int, height: int) -> list[Line]:
        """Return up to ``height`` lines, each exactly ``width`` wide."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw again after a change of state."""
        width, height = self.size
        if self._drawn_for != (self.size, self.painter):
            self.refresh()
            return
        lines = self._draw(width, height)
        if rows := self.rows_to_draw(
            [y for y, old in enumerate(self.lines) if old != lines[y]], lines
        ):
            self._replace(lines, rows)
            self.refresh(*_runs(rows, width))

    def rows_to_draw(self, changed: list[int], lines: list[Line]) -> list[int]:
        return changed

    def render_lines(self, crop: Region) -> list[Strip]:
        # Overriding this, not render_line, skips a second layer of styling and caches.
        if self._drawn_for != (self.size, self.painter):
            self._drawn_for = (self.size, self.painter)
            width, height = self.size
            self.lines, self._strips = [()] * height, [Strip.blank(width)] * height
            self._replace(self._draw(width, height), range(height))
        strips = self._strips[crop.y : crop.bottom]
        if crop.width < self.size.width:
            return [strip.crop(crop.x, crop.right) for strip in strips]
        return strips

    @property
    def painter(self) -> Painter:
        return cast(HasPainter, self.app).painter

    def _draw(self, width: int, height: int) -> list[Line]:
        lines = self.draw(width, height)[:height] if width and height else []
        return lines + [fitted((), width)] * (height - len(lines))

    def _replace(self, lines: list[Line], rows: Iterable[int]) -> None:
        strip, width = self.painter.strip, self.size.width
        for y in rows:
            self.lines[y], self._strips[y] = lines[y], strip(lines[y], width)


class Holder(Widget, inherit_bindings=False):
    """Its children cover it, yet it is drawn for every frame. So that is made to cost nothing."""

    def render_lines(self, crop: Region) -> list[Strip]:
        blank = cast(HasPainter, self.app).painter.strip(fitted((), crop.width), crop.width)
        return [blank] * crop.height


def picture_of(screen: Widget, width: int, height: int) -> list[Line]:
    """Return what a screen's canvases last drew."""
    rows: list[Line] = [()] * height
    for canvas in sorted(screen.query(Canvas), key=lambda canvas: canvas.region.x):
        left, top = canvas.region.offset
        for y, line in enumerate(
            canvas.lines[: max(0, height - top)] if canvas.region else (), top
        ):
            rows[y] = (*rows[y], *line) if left else line
    return [fitted(row, width) for row in rows]


def _runs(rows: list[int], width: int) -> list[Region]:
    regions: list[Region] = []
    for y in rows:
        top = regions.pop().y if regions and regions[-1].bottom == y else y
        regions.append(Region(0, top, width, y + 1 - top))
    return regions
