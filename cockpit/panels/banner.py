"""Lasting warnings, under the header: what is down, stale or unreadable."""

import os
from collections.abc import Callable, Iterator

from textual import events

from backend.fleet.recap import Recap
from backend.fleet.snapshot import Snapshot
from cockpit.paint.canvas import Asked, Canvas
from cockpit.paint.lines import Line, badge, fitted, joined, quoted, span, width_of
from cockpit.pane.cards import KeyOf
from cockpit.wording import age, recap_parts, watcher_alarm


class Banner(Canvas):
    def __init__(self, clock: Callable[[], float], key_of: KeyOf) -> None:
        super().__init__()
        self._key_of = key_of
        self._news = Recap()
        self._clock = clock
        self._snapshot: Snapshot | None = None
        self._rows = 0

    def show(self, snapshot: Snapshot, news: Recap) -> None:
        self._snapshot, self._news = snapshot, news
        rows = len(list(_warnings(snapshot, self._clock()))) + bool(news)
        if rows != self._rows:
            self.styles.height = self._rows = rows
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        lines = []
        for label, role, facts, fix in (
            _warnings(self._snapshot, self._clock()) if self._snapshot else ()
        ):
            line: Line = (badge(label, role), span(" "), quoted(facts, role))
            if width_of(line) + len(fix) + 2 <= width:
                line += (span(f"  {fix}"),)
            lines.append(fitted(line, width))
        if self._news:
            parts = ((span(f"{len(e)} {word}", role),) for word, role, e in recap_parts(self._news))
            keys = f"  {self._key_of('catch_up')} shows it, {self._key_of('back')} clears it"
            news = (
                badge("SINCE YOU LEFT", "accent"),
                span(" "),
                *joined(parts),
                span(keys, "muted"),
            )
            lines.append(fitted(news, width))
        return lines

    def on_click(self, event: events.Click) -> None:
        if self._news and event.y == self._rows - 1:
            self.post_message(Asked("catch_up"))


def _warnings(snapshot: Snapshot, now: float) -> Iterator[tuple[str, str, str, str]]:
    server = snapshot.server
    if server.state == "silent":
        facts = f"{server.message}; panes and states are stale ({age(server.since, now)})"
        yield "STALE", "danger", facts, "Still trying."
    elif server.state == "absent" and snapshot.tasks:
        fix = "Start tmux, or set COCKPIT_TMUX_SOCKET."
        yield "NO TMUX SERVER", "danger", server.message, fix
    if snapshot.watcher.down:
        yield "WATCHER DOWN", "danger", *watcher_alarm(snapshot, now)
    if problems := snapshot.problems:
        first = f"{os.path.relpath(problems[0].path, snapshot.home.root)}: {problems[0].reason}"
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        yield "UNREADABLE", "attention", first + more, "cockpit doctor lists them."
