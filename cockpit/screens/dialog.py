"""A framed sheet over the main screen."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.screen import Screen

from cockpit.paint.box import Border, boxed
from cockpit.paint.canvas import Canvas, Holder, picture_of
from cockpit.paint.lines import Line, cut, fitted, on, span, text_of, width_of
from cockpit.terminal.driver import key_written


class _Sheet(Canvas):
    """Covers the screen, and draws what is behind it too: Textual's dimming takes 10 ms a frame."""

    def draw(self, width: int, height: int) -> list[Line]:
        dialog, stack = self.screen, self.app.screen_stack
        assert isinstance(dialog, Dialog)
        behind = (
            picture_of(stack[stack.index(dialog) - 1], width, height) if dialog in stack else []
        )
        if dialog.dims:
            behind = [(span(text_of(line), "border"),) for line in behind[:-1]]  # Not its keys.
        left, top, wide, tall = dialog.place = dialog.placed(width, height)
        behind += [fitted((), width)] * (height - len(behind))
        for y, line in enumerate(dialog.draw(wide, tall), top):
            behind[y] = (*cut(behind[y], 0, left), *line, *cut(behind[y], left + wide, width))
        return behind


class Dialog[Result](Holder, Screen[Result | None], inherit_bindings=False):
    """Escape, or a click outside, closes it with None. Keys in its border can be clicked."""

    dims = True

    def __init__(self) -> None:
        super().__init__()
        self.sheet = _Sheet()
        self.place = Region()

    def placed(self, width: int, height: int) -> Region:
        room = (width, max(1, height - 2))
        wide, tall = map(min, self.wanted_size(*room), room, strict=True)
        return Region((width - wide) // 2, (height - tall) // 2, wide, tall)

    def draw(self, width: int, height: int) -> list[Line]:
        body = [(span(" "), *line) for line in self.body(width - 4, height - 2)]
        hints = tuple(part for hint in self.hints() for part in _hint(*hint))
        border = self.border()._replace(bottom_left=hints[:-1])
        return [on(line, "surface") for line in boxed(body, border, width, height)]

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        """Return the sheet's size, given the most that it can have."""
        return width, height

    def border(self) -> Border:
        raise NotImplementedError

    def body(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def hints(self) -> Sequence[tuple[str, str]]:
        """Return the keys to show, each with its label."""
        return [("esc", "close")]

    def press(self, key: str) -> None:
        """Take a key, spelt as in the action table."""

    def clicked(self, x: int, y: int) -> None:
        """Take a click, in the body's cells."""

    def wheel(self, rows: int) -> None:
        self.press("down" if rows > 0 else "up")

    def fleet_changed(self) -> None:
        """Called with each new snapshot."""
        self.sheet.redraw()

    def close(self, result: Result | None = None) -> None:
        if self.is_active:
            self.dismiss(result)

    def compose(self) -> ComposeResult:
        yield self.sheet

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self._take(key_written(event))

    def _take(self, key: str) -> None:
        if key in ("escape", "esc", "ctrl+c"):
            self.escape()
        else:
            self.press(key)
        self.sheet.redraw()

    def escape(self) -> None:
        self.close()

    def on_click(self, event: events.Click) -> None:
        region = self.place
        x, y = event.screen_x - region.x - 2, event.screen_y - region.y - 1
        if not region.contains(event.screen_x, event.screen_y):
            self.close()
        elif y == region.height - 2:
            for key, label in self.hints():
                if (x := x - width_of(_hint(key, label))) < 0:
                    self._take(key.split()[0])
                    break
        elif y >= 0:
            self.clicked(x, y)
            self.sheet.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.wheel(3)
        self.sheet.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.wheel(-3)
        self.sheet.redraw()


def _hint(key: str, label: str) -> Line:
    return (span(key, "accent"), span(f" {label}", "muted"), span("  "))
