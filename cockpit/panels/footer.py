"""The bottom row: the few keys that apply now, a passing message, or where keys are going."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.timer import Timer

from cockpit.paint.canvas import Asked, Canvas
from cockpit.paint.lines import BOLD, REVERSE, Line, Pen, fitted, on, quoted, span, spread, width_of


class Hint(NamedTuple):
    key: str
    label: str
    action: str = ""

    @property
    def line(self) -> Line:
        return (span(f" {self.key}", "accent", BOLD), span(f" {self.label} "))


class Footer(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._hints: Sequence[Hint] = ()
        self._route: tuple[Line, Line, str] | None = None
        self._flash: Line = ()
        self._timer: Timer | None = None
        self._under: list[tuple[int, str]] = []

    def show_hints(self, hints: Sequence[Hint]) -> None:
        """Show as many as fit. The last is always kept."""
        self._hints, self._route = hints, None
        self.redraw()

    def show_route(self, left: Line, right: Line, role: str) -> None:
        """Fill the row with a role's colour."""
        self._route = left, right, role
        self.redraw()

    def flash(self, text: str, role: str = "text") -> None:
        """Show a message until the next key, or for as long as it takes to read."""
        self.clear_flash()
        self._flash = (span(" "), quoted(text, role, BOLD * (role != "text")))
        self._timer = self.set_timer(3 + len(text) / 15, self.clear_flash)
        self.redraw()

    def clear_flash(self) -> None:
        if self._timer:
            self._timer.stop()
            self._flash, self._timer = (), None
            self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        self._under = []
        if self._route:
            left, right, role = self._route
            line = spread(self._flash or left, right, width)
            return [tuple((text, Pen(role, None, pen.flags | REVERSE)) for text, pen in line)]
        if self._flash or not self._hints:
            return [on(fitted(self._flash, width), "surface")]
        *hints, last = self._hints
        line = ()
        for hint in hints:
            if width_of((*line, *hint.line, *last.line)) < width:
                line += (*hint.line, span(" "))
                self._under.append((width_of(line), hint.action))
        self._under += [(width - width_of(last.line), ""), (width, last.action)]
        return [on((*fitted(line, width - width_of(last.line)), *last.line), "surface")]

    def on_click(self, event: events.Click) -> None:
        self.clear_flash()
        if action := next((action for end, action in self._under if event.x < end), ""):
            self.post_message(Asked(action))
