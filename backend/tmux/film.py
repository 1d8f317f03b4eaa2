"""A short run of captures that the server paces itself: one client serves many frames."""

import os

from backend.tmux.capture import Frame, capture_commands, parse_frame
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Client

FRAMES = 16


class Film:
    def __init__(self, client: Client, pane: PaneRef, seconds_apart: float) -> None:
        self.ended = False
        self._client = client
        mark = f"frame-{os.urandom(6).hex()}"
        self._start, self._end = (f"{mark}-{edge}\n".encode() for edge in ("starts", "ends"))
        self._unread = b""
        step = f"run-shell -d {seconds_apart:.3f}\ndisplay -p {mark}-starts\n"
        step += f"{capture_commands(pane)}\ndisplay -p {mark}-ends\n"
        self._output = client.begin(pane.guard(step * FRAMES))

    def fileno(self) -> int:
        return self._output

    def read(self) -> Frame | None:
        """Take what has arrived, and return the newest whole frame in it."""
        data = os.read(self._output, 1 << 20)
        self.ended = not data
        *whole, self._unread = (self._unread + data).split(self._end)
        newest = whole[-1].partition(self._start)[2] if whole else b""
        return parse_frame(newest.decode(errors="replace")) if newest else None

    def close(self) -> None:
        self._client.let_finish()
