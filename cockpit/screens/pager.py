"""Reading something longer than the screen: scroll it, search it, copy it."""

from collections.abc import Callable, Sequence
from itertools import chain

from textual import events

from cockpit.background import in_background
from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, inverted, paragraphs, quoted, span, text_of, text_width
from cockpit.screens.dialog import Dialog
from cockpit.screens.query import edited, pasted, query_line
from cockpit.terminal.clipboard import copy_with_tools

_FAR = 1 << 30
_ROW_STEPS = {
    "up": -1,
    "k": -1,
    "down": 1,
    "j": 1,
    "home": -_FAR,
    "g": -_FAR,
    "end": _FAR,
    "G": _FAR,
}
_PAGE_STEPS = {"pageup": -1, "ctrl+u": -1, "pagedown": 1, "ctrl+d": 1, "space": 1}


class Pager(Dialog[None]):
    def __init__(
        self,
        title: str,
        layout: Callable[[int], Sequence[Line]],
        *,
        text: str = "",
        width: int = _FAR,
        role: str = "accent",
    ) -> None:
        """``layout`` gives the lines for a width. ``text`` is what is copied, if not those lines."""
        super().__init__()
        self.top = 0
        self.sought = ""
        self._heading, self._lay_out, self._text, self._width, self._role = (
            title,
            layout,
            text,
            width,
            role,
        )
        self._laid_out: tuple[int, Sequence[Line]] = (0, ())
        self._rows = 1
        self._seeking = False
        self._notice = ""

    @property
    def lines(self) -> Sequence[Line]:
        return self._laid_out[1]

    def _lines_for(self, width: int) -> Sequence[Line]:
        if width != self._laid_out[0]:
            self._laid_out = width, self._lay_out(width)
        return self.lines

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        width = min(width, self._width)
        return width, max(len(self._lines_for(width - 4)), 2) + 2

    def border(self) -> Border:
        total = len(self.lines)
        place = f"{min(self.top + self._rows, total)}/{total}" if total > self._rows else ""
        right = self._notice or place
        title = (quoted(self._heading, "text", BOLD),)
        return Border(
            self._role, title=title, bottom_right=(span(right, "muted"),) if right else ()
        )

    def hints(self) -> Sequence[tuple[str, str]]:
        found = [("n N", "next, previous")] if self.sought else []
        return [("esc", "close"), ("/", "search"), *found, ("y", "copy")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        lines = self._lines_for(width)
        self._rows = rows = max(1, height - self._seeking)
        self.top = max(0, min(self.top, len(lines) - (1 if self.sought else rows)))
        shown = [self._marked(lines[n]) for n in range(self.top, min(self.top + rows, len(lines)))]
        if self._seeking:
            return [*shown, *[()] * (rows - len(shown)), query_line(self.sought, width, "/")]
        return shown

    def _marked(self, line: Line) -> Line:
        text = text_of(line).lower()
        start = text.find(self.sought.lower()) if self.sought else -1
        if start < 0:
            return line
        left = text_width(text[:start])
        return inverted(line, left, left + text_width(self.sought))

    def press(self, key: str) -> None:
        self._notice = ""
        if self._seeking:
            self._seeking = key != "enter"
            self.sought = edited(self.sought, key)
            self.seek(self.top, 1)
        elif key in _ROW_STEPS or key in _PAGE_STEPS:
            self.wheel(_ROW_STEPS.get(key) or _PAGE_STEPS[key] * self._rows)
        elif key == "/":
            self._seeking, self.sought = True, ""
        elif key in ("n", "N"):
            step = 1 if key == "n" else -1
            self.seek(self.top + step, step)
        elif key == "y":
            text = self._text or "\n".join(text_of(line).rstrip() for line in self.lines)
            self.app.copy_to_clipboard(text)
            in_background(self, lambda: copy_with_tools(text))
            self._notice = "copied"
        elif key in ("q", "enter"):
            self.close()

    def seek(self, start: int, step: int) -> None:
        """Bring the nearest line that holds the sought text to the top, going round the end."""
        count, wanted = len(self.lines), self.sought.lower()
        if wanted:
            order = (
                chain(range(start, count), range(start))
                if step > 0
                else range(start, start - count, -1)
            )
            found = next(
                (n % count for n in order if wanted in self.text_at(n % count).lower()), None
            )
            self.top, self._notice = (self.top, "no match") if found is None else (found, "")

    def text_at(self, index: int) -> str:
        return text_of(self.lines[index])

    def wheel(self, rows: int) -> None:
        self.top = max(0, min(self.top + rows, max(self.top, len(self.lines) - self._rows)))

    def escape(self) -> None:
        if self._seeking:
            self._seeking, self.sought = False, ""
        else:
            self.close()

    def on_paste(self, event: events.Paste) -> None:
        if self._seeking:
            self.sought = pasted(self.sought, event.text)
            self.press("")
            self.sheet.redraw()


def text_pager(title: str, text: str, *, role: str = "accent") -> Pager:
    return Pager(title, lambda width: list(paragraphs(text, width)), text=text, width=84, role=role)
