"""A scripted agent's terminal: a transcript that scrolls, over a composer that is redrawn."""

import os
import queue
import threading
import time

from backend.demo.layout import ACCENT, GREY, RESET, Entry, composer_rows, dialog_rows, entry_rows

_SPINNER = "◐◓◑◒"
_MAX_ENTRIES = 500
_CLEAR_ALL = "\x1b[H\x1b[2J\x1b[3J"


class Console:
    """Any thread may change it. The keyboard's thread owns ``draft``, ``cursor`` and ``choice``."""

    def __init__(self, footer: str) -> None:
        self.draft, self.cursor = "", 0
        self.asking, self.choice = "", 0
        self.busy = ""
        self.heard: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        """What was submitted, or None for an interrupt."""
        self.verdicts: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._footer = footer
        self._entries: list[Entry] = []
        self._busy_since = 0.0
        self._cursor_row = 0
        self._size = os.get_terminal_size()
        self._lock = threading.Lock()

    def add(self, kind: str, text: str, detail: str = "") -> None:
        self.draw(Entry(kind, text, detail))

    def set_busy(self, label: str) -> None:
        if not self.busy:
            self._busy_since = time.monotonic()
        self.busy = label
        self.draw()

    def ask_permission(self, command: str) -> bool:
        self.asking, self.choice = command, 0
        self.draw()
        return self.verdicts.get()

    def draw(self, entry: Entry | None = None) -> None:
        with self._lock:
            fresh = [entry] if entry else []
            self._entries = [*self._entries, *fresh][-_MAX_ENTRIES:]
            start = f"\r{_up(self._cursor_row)}\x1b[J"
            if (size := os.get_terminal_size()) != self._size:
                self._size, start, fresh = size, _CLEAR_ALL, self._entries
            width = max(12, size.columns)
            live, row, column = self._live_rows(width)
            cut = max(0, len(live) - size.lines)
            live, self._cursor_row = live[cut:], max(0, row - cut)
            rows = [line for item in fresh for line in entry_rows(item, width)] + live
            back = f"{_up(len(live) - 1 - self._cursor_row)}\x1b[{column + 1}G"
            cursor = "\x1b[?25l" if self.asking else "\x1b[?25h"
            data = (start + "\r\n".join(rows) + back + cursor).encode(errors="replace")
            while data:
                data = data[os.write(1, data) :]

    def _live_rows(self, width: int) -> tuple[list[str], int, int]:
        if self.asking:
            rows = dialog_rows(self.asking, self.choice, width)
            return rows, len(rows) - 1, 0
        above = []
        if self.busy:
            spent = time.monotonic() - self._busy_since
            glyph, hint = _SPINNER[int(spent * 3) % 4], f"({spent:.0f}s · esc to interrupt)"
            label = self.busy[: max(0, width - len(hint) - 4)]
            above = [f"{ACCENT}{glyph} {label}… {GREY}{hint}{RESET}", ""]
        rows, row, column = composer_rows(self.draft, self.cursor, width)
        footer = f"  {GREY}{self._footer[: width - 2]}{RESET}"
        return [*above, *rows, footer], len(above) + row, column


def _up(rows: int) -> str:
    return f"\x1b[{rows}A" if rows > 0 else ""
