"""Reading something longer than the screen: scroll it, search it, copy it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from textual import events

from cockpit.background import Failed, in_background
from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, marked, paragraphs, quoted, span, text_of
from cockpit.screens.dialog import Dialog
from cockpit.screens.query import edited, pasted, query_line
from cockpit.terminal.clipboard import copy

_FAR = 1 << 30
_ROW_STEPS = {"up": -1, "k": -1, "down": 1, "j": 1}
_ROW_STEPS |= {"home": -_FAR, "g": -_FAR, "end": _FAR, "G": _FAR}
_PAGE_STEPS = {"pageup": -1, "ctrl+u": -1, "pagedown": 1, "ctrl+d": 1, "space": 1}


def scroll_step(key: str, page: int) -> int:
    """Return how many rows a key moves by; 0 for any other key."""
    return _ROW_STEPS.get(key) or _PAGE_STEPS.get(key, 0) * page


class Pager(Dialog[None]):
    def __init__(
        self,
        title: str,
        layout: Callable[[int], Iterable[Line]],
        *,
        text: str = "",
        width: int = _FAR,
        role: str = "accent",
        slow: bool = False,
    ) -> None:
        """``layout`` gives the lines for a width, in a thread if ``slow``.

        ``text`` is copied in place of those lines.
        """
        super().__init__()
        self.top = 0
        self.sought = ""
        self.lines: Sequence[Line] = [(span("Reading…", "muted"),)]
        self.heading, self.text, self.notice = title, text, ""
        self._lay_out, self._width, self._role, self._slow = layout, width, role, slow
        self._laid_out_for = 0
        self._rows = 1
        self._seeking = False

    def _lines_for(self, width: int) -> Sequence[Line]:
        def lay_out() -> Sequence[Line]:
            lines = self._lay_out(width)
            return lines if isinstance(lines, Sequence) else list(lines)

        if width != self._laid_out_for:
            self._laid_out_for = width
            if self._slow:
                in_background(self, lay_out, lambda lines: self.take_lines(width, lines))
            else:
                self.lines = lay_out()
        return self.lines

    def take_lines(self, width: int, lines: Sequence[Line]) -> None:
        if width == self._laid_out_for:
            self.lines = lines
            self.laid_out()
            self.sheet.redraw()

    def laid_out(self) -> None:
        self.seek(self.top, 1)

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        width = min(width, self._width)
        return width, max(len(self._lines_for(width - 4)), 2) + 2

    def border(self) -> Border:
        total = len(self.lines)
        place = f"{min(self.top + self._rows, total):,}/{total:,}" if total > self._rows else ""
        right = (span(self.notice or place, "muted"),) if self.notice or place else ()
        return Border(self._role, title=(quoted(self.heading, "text", BOLD),), bottom_right=right)

    def hints(self) -> Sequence[tuple[str, str]]:
        found = [("n N", "next, previous")] if self.sought else []
        return [("esc", "close"), ("/", "search"), *found, ("y", "copy")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        lines = self._lines_for(width)
        self._rows = rows = max(1, height - self._seeking)
        first = max(0, min(self.top, len(lines) - rows))
        shown = [marked(lines[n], self.sought) for n in range(first, min(first + rows, len(lines)))]
        if self._seeking:
            return [*shown, *[()] * (rows - len(shown)), query_line(self.sought, width, "/")]
        return shown

    def press(self, key: str) -> None:
        self.notice = ""
        if self._seeking:
            self._seeking = key != "enter"
            self.sought = edited(self.sought, key)
            self.seek(self.top, 1)
        elif step := scroll_step(key, self._rows):
            self.wheel(step)
        elif key == "/":
            self._seeking, self.sought = True, ""
        elif key in ("n", "N"):
            step = 1 if key == "n" else -1
            self.seek(self.top + step, step)
        elif key == "y":
            copy(self, self.text or "\n".join(map(self.text_at, range(len(self.lines)))))
            self.notice = "copied"
        elif key in ("q", "enter"):
            self.close()
        else:
            self.other_key(key)

    def other_key(self, key: str) -> None:
        """Take a key that paging has no use for."""

    def seek(self, start: int, step: int) -> None:
        """Bring the nearest line that holds the sought text to the top, going round the end."""
        count, wanted = len(self.lines), self.sought.lower()
        if wanted and count:
            forward = chain(range(start, count), range(min(start, count)))
            order = forward if step > 0 else (n % count for n in range(start, start - count, -1))
            found = next((n for n in order if wanted in self.text_at(n).lower()), None)
            self.top, self.notice = (self.top, "no match") if found is None else (found, "")

    def text_at(self, index: int) -> str:
        return text_of(self.lines[index]).rstrip()

    def wheel(self, rows: int) -> None:
        last = max(0, len(self.lines) - self._rows)
        self.top = max(0, min(min(self.top, last) + rows, last))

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

    def on_failed(self, message: Failed) -> None:
        error, self._slow, self._laid_out_for = message.cause, False, 0
        self._lay_out = lambda width: paragraphs(error, width, "danger")
        self.sought, self.text = "", error
        self.sheet.redraw()


def text_pager(title: str, text: str, *, role: str = "accent") -> Pager:
    return Pager(title, lambda width: paragraphs(text, width), text=text, width=84, role=role)
