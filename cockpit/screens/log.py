"""The whole log, live: follow it, search it, open its folds, copy it."""

from collections.abc import Callable, Sequence

from textual import events

from backend.fleet.entries import entry_text, entry_time
from backend.fleet.snapshot import Entry
from backend.fleet.timeline import Run, whole_log
from backend.home.paths import Home
from cockpit.background import in_background
from cockpit.paint.box import Border
from cockpit.paint.lines import (
    BOLD,
    Line,
    fitted,
    indented,
    joined,
    marked,
    on,
    quoted,
    span,
    width_of,
)
from cockpit.panels.transcript import TIME_COLUMNS, Row, Transcript
from cockpit.screens.dialog import Dialog
from cockpit.screens.pager import scroll_step
from cockpit.screens.query import edited, pasted, query_line
from cockpit.terminal.clipboard import copy


class LogScreen(Dialog[str]):
    """Closes with a task's id, or with nothing for the fleet, if that log is to be exported."""

    def __init__(
        self,
        home: Home,
        latest: Callable[[], Sequence[Entry]],
        task: str,
        clock: Callable[[], float],
        *,
        calm: bool,
    ) -> None:
        super().__init__()
        self._home, self._latest, self._clock, self._calm = home, latest, clock, calm
        self._selected_task = self._about = task
        self._transcript = Transcript()
        self._entries = latest()
        self._query, self._seeking, self._notice = "", False, ""
        self._cursor: int | None = None
        """None while following the end."""
        self._top, self._page = 0, 1
        self._under: list[int] = []

    def on_mount(self) -> None:
        self._load_older()

    def _load_older(self) -> None:
        def read() -> list[Entry]:
            known = {entry.id for entry in before}
            return [e for e in whole_log(self._home, self._about or None) if e.id not in known]

        def take(older: list[Entry]) -> None:
            count, self._entries = len(self._rows), (*older, *self._entries)
            if self._cursor is not None:
                self._cursor += len(self._rows) - count
            self.sheet.redraw()

        before = self._entries
        in_background(self, read, take)

    def fleet_changed(self) -> None:
        """Rows are only ever added here, so the cursor stays on its own."""
        entries = {entry.id: entry for entry in (*self._entries, *self._latest())}
        if (updated := tuple(entries.values())) != self._entries:
            self._entries = updated
            self.sheet.redraw()

    @property
    def _rows(self) -> Sequence[Row]:
        return self._transcript.rows(self._entries, self._about, self._calm, self._query)

    def border(self) -> Border:
        facts = (self._about or "fleet", self._query and f"/{self._query}")
        title = joined([(span("Log", "text", BOLD),), *((quoted(f, "muted"),) for f in facts if f)])
        place = "following" if self._cursor is None else f"{self._cursor + 1}/{len(self._rows)}"
        return Border("accent", title=title, top_right=(span(self._notice or place, "muted"),))

    def hints(self) -> Sequence[tuple[str, str]]:
        scope = [("t", "fleet" if self._about else "task")] if self._selected_task else []
        folds = [("enter", "unfold")] if self._calm else []
        return [("esc", "close"), ("/", "search"), *folds, *scope, ("y", "copy"), ("e", "export")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        rows, self._page = self._rows, max(1, height - self._seeking)
        at = len(rows) - 1 if self._cursor is None else min(self._cursor, len(rows) - 1)
        whole = self._whole(rows[at], width)[: self._page] if rows else []
        room = self._page - len(whole) + 1
        self._top = max(0, at - room + 1, min(self._top, at, len(rows) - room))
        lines: list[Line] = []
        self._under = []
        for index in range(self._top, min(self._top + room, len(rows))):
            drawn = whole if index == at else [self._line(rows[index])]
            lines += (
                [on(fitted(line, width), "selection") for line in whole] if index == at else drawn
            )
            self._under += [index] * len(drawn)
        lines = lines or [(span("Nothing matches." if self._query else "Nothing yet.", "muted"),)]
        lines += [()] * (self._page - len(lines))
        return [*lines, query_line(self._query, width, "/")] if self._seeking else lines

    def _line(self, row: Row) -> Line:
        return marked(self._transcript.line(row, self._clock()), self._query)

    def _whole(self, row: Row, width: int) -> list[Line]:
        """The row at the cursor is never cut short."""
        line = self._line(row)
        if isinstance(row, Run) or width_of(line) <= width:
            return [line]
        return [self._line(row._replace(text="")), *indented(row.text, width, TIME_COLUMNS)]

    def press(self, key: str) -> None:
        self._notice = ""
        if self._seeking:
            self._seeking, self._query, self._cursor = (
                key != "enter",
                edited(self._query, key),
                None,
            )
        elif step := scroll_step(key, self._page):
            self.wheel(step)
        elif key == "/":
            self._seeking = True
        elif key == "enter" and self._rows:
            self.clicked_row(len(self._rows) - 1 if self._cursor is None else self._cursor)
        elif key == "t" and self._selected_task:
            self._about, self._cursor = "" if self._about else self._selected_task, None
            self._entries = self._latest()
            self._load_older()
        elif key == "y":
            entries = Transcript().rows(self._entries, self._about, False, self._query)
            copy(
                self,
                "\n".join(
                    f"{entry_time(e)}  {entry_text(e)}" for e in entries if isinstance(e, Entry)
                ),
            )
            self._notice = "copied"
        elif key in ("e", "q", "l"):
            self.close(self._about if key == "e" else None)

    def wheel(self, rows: int) -> None:
        last = len(self._rows) - 1
        wanted = max(0, (last if self._cursor is None else self._cursor) + rows)
        self._cursor = wanted if wanted < last else None

    def clicked(self, x: int, y: int) -> None:
        if y < len(self._under):
            self.clicked_row(self._under[y])

    def clicked_row(self, index: int) -> None:
        self._cursor = index
        self._transcript.toggle(self._rows[index])

    def escape(self) -> None:
        if self._seeking or self._query:
            self._seeking, self._query, self._cursor = False, "", None
        else:
            self.close()

    def on_paste(self, event: events.Paste) -> None:
        if self._seeking:
            self._query = pasted(self._query, event.text)
            self.sheet.redraw()
