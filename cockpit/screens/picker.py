"""Choosing one of a list, by typing part of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events

from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, on, span, spread
from cockpit.screens.dialog import Dialog
from cockpit.screens.query import edited, pasted, query_line

_STEPS = {"up": -1, "ctrl+p": -1, "shift+tab": -1, "down": 1, "ctrl+n": 1, "tab": 1}
_STEPS |= {"pageup": -10, "pagedown": 10}


class Choice[Value](NamedTuple):
    value: Value
    name: str
    """Matched loosely: its letters in order."""
    left: Line
    right: Line = ()
    about: str = ""
    """Matched only by whole pieces of words."""


def ranked[Value](choices: Sequence[Choice[Value]], query: str) -> list[Choice[Value]]:
    """Return the choices that match, best first and otherwise in the order given."""
    wanted = query.lower().strip()
    ranks = (
        (_rank(choice.name.lower(), choice.about.lower(), wanted), choice) for choice in choices
    )
    return [choice for rank, choice in sorted(ranks, key=lambda pair: pair[0]) if rank < 4]


def _rank(name: str, about: str, wanted: str) -> int:
    if wanted in name:
        return 0 if name.startswith(wanted) else 1
    if all(word in name or word in about for word in wanted.split()):
        return 2
    letters = iter(name)
    return 3 if all(letter in letters for letter in wanted.replace(" ", "")) else 4


class Picker[Value](Dialog[Value]):
    def __init__(
        self,
        title: str,
        choices: Sequence[Choice[Value]],
        *,
        start: int = 0,
        width: int = 84,
        preview: Callable[[Value], object] | None = None,
    ) -> None:
        """``preview`` is called with each choice that the cursor comes to."""
        super().__init__()
        self.typed = ""
        self.placeholder = "type to filter"
        self.choices = choices
        self.matches = list(choices)
        self.cursor = start
        self._heading, self._width, self._preview = title, width, preview
        self._first = 0
        self.dims = preview is None

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return self._width, max(len(self.choices), 1) + 4

    def border(self) -> Border:
        count = (span(f"{len(self.matches)} of {len(self.choices)}", "muted"),)
        return Border("accent", title=(span(self._heading, "text", BOLD),), bottom_right=count)

    def hints(self) -> Sequence[tuple[str, str]]:
        return [("enter", "choose"), ("esc", "close")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        room = max(1, height - 2)
        self._first = max(min(self._first, self.cursor), self.cursor - room + 1)
        lines = [query_line(self.typed, width, placeholder=self.placeholder), ()]
        for index, choice in enumerate(self.matches[self._first : self._first + room], self._first):
            here = index == self.cursor
            line = (
                span("▌" if here else " ", "accent"),
                *spread(choice.left, choice.right, width - 1),
            )
            lines.append(on(line, "selection") if here else line)
        return lines if self.matches else [*lines, (span(" Nothing matches.", "muted"),)]

    def press(self, key: str) -> None:
        if key == "enter":
            if self.matches:
                self.close(self.matches[self.cursor].value)
        elif key in _STEPS:
            self._move_to(self.cursor + _STEPS[key])
        elif (typed := edited(self.typed, key)) != self.typed:
            self.search(typed)

    def search(self, typed: str) -> None:
        self.typed, self.matches = typed, ranked(self.choices, typed)
        self._move_to(0)

    def _move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.matches) - 1))
        if self._preview and self.matches:
            self._preview(self.matches[self.cursor].value)

    def clicked(self, x: int, y: int) -> None:
        if y >= 2 and (index := self._first + y - 2) < len(self.matches):
            self.close(self.matches[index].value)

    def on_paste(self, event: events.Paste) -> None:
        self.search(pasted(self.typed, event.text))
        self.sheet.redraw()
