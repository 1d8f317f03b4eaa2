"""The Log panel, under the pane: the selected task's timeline, or the fleet's."""

from collections.abc import Callable, Sequence

from textual import events

from backend.fleet.snapshot import Entry, Snapshot
from backend.fleet.timeline import Run, merged
from cockpit.layout import SHORT_ROWS, log_rows
from cockpit.paint.box import Border, boxed
from cockpit.paint.canvas import Asked, Canvas
from cockpit.paint.lines import BOLD, Line, joined, quoted, span
from cockpit.pane.cards import KeyOf
from cockpit.panels.sent import Sent
from cockpit.panels.transcript import Row, Transcript, message_entries
from cockpit.situation import Situation


class LogPanel(Canvas):
    def __init__(self, clock: Callable[[], float], key_of: KeyOf) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.wanted: bool | None = None
        self._clock, self._key_of = clock, key_of
        self._transcript = Transcript()
        self._sources: tuple[Sequence[Entry], Sequence[Sent]] = ((), ())
        self._about, self._calm = "", False
        self._last_id = ""
        """The bottom row while scrolled back; empty while following the end."""
        self._shown: Sequence[Row] = ()

    def follow(self, snapshot: Snapshot, sent: Sequence[Sent]) -> None:
        timeline = snapshot.timeline
        if timeline is not self._sources[0] or sent != self._sources[1]:
            self._sources = timeline, sent
            self.entries = merged(timeline, message_entries(sent)) if sent else timeline

    def show(self, situation: Situation, screen_rows: int) -> None:
        about = situation.agent if situation.task else ""
        if about != self._about:
            self._about, self._last_id = about, ""
        self._calm = situation.calm
        wanted = screen_rows >= SHORT_ROWS if self.wanted is None else self.wanted
        self.display = bool(wanted and screen_rows)
        if self.display:
            self.styles.height = log_rows(screen_rows)
            self.redraw()

    @property
    def _rows(self) -> Sequence[Row]:
        return self._transcript.rows(self.entries, self._about, self._calm)

    @property
    def _end(self) -> int:
        rows = self._rows
        places = range(len(rows), 0, -1) if self._last_id else ()
        return next((end for end in places if rows[end - 1].id == self._last_id), len(rows))

    def draw(self, width: int, height: int) -> list[Line]:
        rows, end, now = self._rows, self._end, self._clock()
        self._shown = rows[max(0, end - height + 2) : end]
        body = [(span(" "), *self._transcript.line(row, now)) for row in self._shown]
        title = joined([(span("Log", "text", BOLD),), (quoted(self._about or "fleet", "muted"),)])
        cue = span(f"{self._key_of('log')} opens", "muted")
        if end < len(rows):
            cue = span(f"↓ {len(rows) - end} newer", "attention")
        empty = [(span(" Nothing yet.", "muted"),)]
        return boxed(body or empty, Border(title=title, bottom_right=(cue,)), width, height)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-2)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(2)

    def _scroll(self, step: int) -> None:
        rows = self._rows
        end = max(len(self._shown), self._end + step)
        self._last_id = rows[end - 1].id if 0 < end < len(rows) else ""
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= len(self._shown) and isinstance(row := self._shown[event.y - 1], Run):
            self._transcript.toggle(row)
            self.redraw()
        else:
            self.post_message(Asked("log"))
