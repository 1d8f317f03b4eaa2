"""The log as rows: one task's or the fleet's, folded by calm, and narrowed by a search."""

import time
from collections.abc import Iterator, Sequence

from backend.core.text import counted, one_line
from backend.fleet.entries import GREY_KINDS, entry_text
from backend.fleet.snapshot import Entry
from backend.fleet.timeline import Run, fold_runs
from cockpit.paint.lines import BOLD, Line, quoted, span
from cockpit.panels.sent import Sent
from cockpit.wording import RECEIPTS

Row = Entry | Run

TIME_COLUMNS = 7
_DAY_SECONDS = 86400
_VERBS = {
    "decision": ("asks", "attention"),
    "blocked": ("is blocked", "danger"),
    "failed": ("failed", "danger"),
    "done": ("is done", "success"),
    "resolved": ("resolved", "success"),
    "paused": ("paused", "muted"),
    "held": ("is held", "attention"),
    "reply": ("replies", "success"),
}


class Transcript:
    def __init__(self) -> None:
        self.opened: frozenset[str] = frozenset()
        self._made_from: tuple[object, ...] = ()
        self._rows: Sequence[Row] = ()

    def rows(
        self, entries: Sequence[Entry], task: str, calm: bool, query: str = ""
    ) -> Sequence[Row]:
        """A search folds nothing, so that it hides no match."""
        wanted = (entries, task, calm, query, self.opened)
        if (
            not self._made_from
            or entries is not self._made_from[0]
            or wanted[1:] != self._made_from[1:]
        ):
            self._made_from, needle = wanted, query.casefold()
            kept = [entry for entry in entries if entry.task == task] if task else entries
            if needle:
                kept = [entry for entry in kept if needle in entry_text(entry).casefold()]
            self._rows = list(self._unfolded(fold_runs(kept))) if calm and not needle else kept
        return self._rows

    def _unfolded(self, rows: Sequence[Row]) -> Iterator[Row]:
        for row in rows:
            yield row
            if isinstance(row, Run) and row.id in self.opened:
                yield from row.entries

    def toggle(self, row: Row) -> None:
        if isinstance(row, Run):
            self.opened ^= {row.id}

    def line(self, row: Row, now: float) -> Line:
        if isinstance(row, Run):
            count = counted(len(row.entries), "operational row")
            arrow = "▾" if row.id in self.opened else "▸"
            return (span(f"{'':{TIME_COLUMNS}}{arrow} {count}", "muted"),)
        return (span(f"{_time(row.at, now):{TIME_COLUMNS}}", "muted"), *_words(row))


def message_entries(sent: Sequence[Sent]) -> list[Entry]:
    """Notes are in the timeline already. A message's ``key`` is its receipt."""
    return [
        Entry(f"message/{s.id}", s.at, s.to, "message", one_line(s.text[:2000]), key=s.state)
        for s in sent
        if s.to != "note"
    ]


def _time(at: float | None, now: float) -> str:
    if at is None:
        return ""
    return time.strftime("%H:%M" if abs(now - at) < _DAY_SECONDS else "%d %b", time.localtime(at))


def _words(entry: Entry) -> Line:
    if entry.kind in GREY_KINDS:
        return (quoted(entry_text(entry), "muted"),)
    said = quoted(entry.text, "muted" if entry.operational else "text")
    if entry.kind == "note":
        return (span("note ", "accent"), said)
    if entry.kind == "message":
        _, word, role = RECEIPTS[entry.key]
        to = (span("you → ", "marked"), quoted(entry.task, "marked", BOLD))
        return (*to, span(f" ({word}) ", role), said)
    verb, role = _VERBS.get(entry.kind, ("", ""))
    name = quoted(entry.task, "muted" if entry.operational else "text", BOLD)
    return (name, *([span(f" {verb}:", role)] if verb else []), span(" "), said)
