"""Asking before something that cannot be taken back."""

from collections.abc import Callable, Sequence

from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, paragraphs, quoted, span
from cockpit.screens.dialog import Dialog

_WIDTH = 76


class Confirm(Dialog[bool]):
    """Only y confirms, so words that were meant for something else confirm nothing."""

    def __init__(
        self,
        title: str,
        facts: Sequence[tuple[str, str]],
        verb: str,
        why_cancelled: Callable[[], str],
        *,
        role: str = "attention",
    ) -> None:
        """``facts`` are paragraphs, each with its role."""
        super().__init__()
        self._heading, self._facts, self._verb, self._role = title, facts, verb, role
        self._why_cancelled = why_cancelled
        self._cancelled = ""

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        width = min(width, _WIDTH)
        return width, len(self._lines(width - 4)) + 2

    def border(self) -> Border:
        return Border(self._role, title=(quoted(self._heading, "text", BOLD),))

    def hints(self) -> Sequence[tuple[str, str]]:
        return [("esc", "close")] if self._cancelled else [("y", self._verb), ("esc", "cancel")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        lines = self._lines(width)
        if len(lines) > height:
            lines[height - 1 :] = [(span(f"and {len(lines) - height} more lines", "danger"),)]
        return lines

    def _lines(self, width: int) -> list[Line]:
        facts = [(f"Cancelled: {self._cancelled}", "danger")] if self._cancelled else self._facts
        return [(), *(line for text, role in facts for line in paragraphs(text, width, role)), ()]

    def fleet_changed(self) -> None:
        self._cancelled = self._cancelled or self._why_cancelled()
        self.sheet.redraw()

    def press(self, key: str) -> None:
        self.fleet_changed()
        if key != "enter":  # It ends every stray sentence, so it is no answer either way.
            self.close(key == "y" and not self._cancelled)

    def wheel(self, rows: int) -> None:
        """Turning the wheel is no answer."""
