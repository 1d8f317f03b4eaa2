"""Writing to the terminal."""

import os
import re
import select

from rich.cells import cell_len

from cockpit.terminal.link import LINK

HIDE_CURSOR = "\x1b[?25l"

# Terminals disagree on the width of joined emoji, flags, skin tones and emoji-style symbols.
_MODIFIED = "[\ufe0f\U0001f3fb-\U0001f3ff]"
_DISPUTED = re.compile(
    f"[\U0001f1e6-\U0001f1ff]{{2}}|[^\x00-\x1f](?:{_MODIFIED}|\u200d[\u2190-\U0001faff])+\u20e3?"
)
_MAY_BE_DISPUTED = re.compile("[\u200d\ufe0f\U0001f1e6-\U0001f1ff\U0001f3fb-\U0001f3ff]")


class Output:
    """A file for Textual's writer thread. It writes UTF-8 whatever the locale."""

    def __init__(self, fd: int) -> None:
        self.cursor_shown = False
        self._fd = fd
        self._pending: list[str] = []

    def write(self, text: str) -> None:
        self._pending.append(text)

    def flush(self) -> None:
        text, self._pending = "".join(self._pending), []
        if _MAY_BE_DISPUTED.search(text):
            text = _DISPUTED.sub(_pinned, text)
        if text and self.cursor_shown:  # Hidden meanwhile, or it would flit about the screen.
            text = f"{HIDE_CURSOR}{text}\x1b[?25h"
        if text:
            data = text.encode(errors="replace")
            # The query goes first, so that its answer measures the queue and not this write.
            self._write_all(memoryview(LINK.before_write(len(data)).encode() + data))
            LINK.after_write()

    def _write_all(self, data: memoryview) -> None:
        while data:
            try:
                data = data[os.write(self._fd, data) :]
            except BlockingIOError:
                select.select([], [self._fd], [])
            except OSError:
                return  # The terminal has closed. The app is told by its input, and quits.

    def fileno(self) -> int:
        return self._fd


def _pinned(match: re.Match[str]) -> str:
    """Draw a cluster, then put the cursor where we reckon that it ends, so borders stay aligned."""
    width = max(1, cell_len(match[0]))
    return f"\x1b7{' ' * width}\x1b8{match[0]}\x1b8\x1b[{width}C"
