"""One box that finds tasks by name, and text wherever the fleet has written it."""

import time
from collections.abc import Callable, Iterator, Sequence

from backend.fleet.search import Hit
from cockpit.background import in_background
from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, marked, quoted, span
from cockpit.screens.picker import Choice, Picker

Found = str | Hit
"""An agent, or a line of text."""

_SHORTEST_QUERY = 2
_MOST_HITS = 500
_PAUSE_SECONDS = 0.06
"""Lets the next key cancel a search before it has cost anything."""
_BATCH_SECONDS = 0.05


class Finder(Picker[Found]):
    def __init__(
        self,
        agents: Sequence[Choice[Found]],
        find: Callable[[str, Callable[[], bool]], Iterator[Hit]],
    ) -> None:
        super().__init__("Find", agents, width=110)
        self.placeholder = "a task's name, or any text in a log, report or pane"
        self._find = find
        self._progress = ""
        self._search = object()

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return super().wanted_size(width, height)[0], min(height, 28)

    def border(self) -> Border:
        count = self._progress or f"{len(self.matches)} found"
        return super().border()._replace(bottom_right=(span(count, "muted"),))

    def search(self, typed: str) -> None:
        super().search(typed)
        self._search = search = object()
        self._progress = "searching…" * (len(typed.strip()) >= _SHORTEST_QUERY)
        if self._progress:
            in_background(self, lambda: self._run(search, typed))

    def _run(self, search: object, typed: str) -> None:
        time.sleep(_PAUSE_SECONDS)
        batch: list[Choice[Found]] = []
        due, ending = 0.0, ""
        for count, hit in enumerate(self._find(typed, lambda: search is not self._search)):
            if count == _MOST_HITS:
                ending = f"the first {_MOST_HITS}; type more to narrow it"
                break
            batch.append(
                Choice(hit, "", _hit_line(hit, typed.strip()), (span(f" {hit.source} ", "muted"),))
            )
            if time.monotonic() > due:
                self.call_later(self._add, search, batch, "searching…")
                batch, due = [], time.monotonic() + _BATCH_SECONDS
        self.call_later(self._add, search, batch, ending)

    def _add(self, search: object, choices: list[Choice[Found]], progress: str) -> None:
        if search is self._search:
            self.matches += choices
            self._progress = progress
            self.sheet.redraw()

    def on_unmount(self) -> None:
        self._search = object()


def _hit_line(hit: Hit, query: str) -> Line:
    text = marked((quoted(hit.text, "text" if hit.line else "danger"),), query)
    more = (span("  and earlier lines", "muted"),) if hit.more else ()
    return (quoted(hit.task, "accent", BOLD), span("  "), *text, *more)
