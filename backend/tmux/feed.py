"""A thread that captures one pane each time it changes."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from backend.core.errors import TmuxError
from backend.tmux.capture import Frame, capture
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Standby, Tmux
from backend.tmux.tap import Tap

FRAME_SECONDS = 1 / 30
_ECHO_WINDOW_SECONDS = 0.05
"""For this long after a key, the pane is captured as soon as it prints."""
_ECHO_FRAME_SECONDS = 0.003
_SLOWEST_POLL_SECONDS = 0.3
_RECHECK_SECONDS = 2.0
"""A resize prints nothing, so even a tapped pane is looked at now and then."""
_TAP_AFTER_SECONDS = 0.15
"""Panes that the selection only passes over are not worth a pipe."""
_TAP_RETRY_SECONDS = 3.0


class Feed:
    """Calls ``deliver`` from its own thread with each new picture, or with why there is none."""

    def __init__(self, tmux: Tmux, deliver: Callable[[PaneRef, Frame | TmuxError], None]) -> None:
        self._tmux = tmux
        self._deliver = deliver
        self._wanted: PaneRef | None = None
        self._key_at = float("-inf")
        self._closed = False
        self._wake_reader, self._wake_writer = os.pipe()
        os.set_blocking(self._wake_writer, False)
        self._standby = Standby(tmux)
        self._tap: Tap | None = None
        self._thread = threading.Thread(target=self._run, name="feed", daemon=True)
        self._thread.start()

    def show(self, pane: PaneRef | None) -> None:
        if pane != self._wanted:
            self._wanted = pane
            self._wake()

    def expect_echo(self) -> None:
        """Say that input has just been sent, so that what it causes is shown at once."""
        self._key_at = time.monotonic()
        self._wake()

    def close(self) -> None:
        self._closed = True
        self._wake()
        self._thread.join(0.2)

    def _wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._wake_writer, b".")

    def _run(self) -> None:
        while not self._closed:
            if pane := self._wanted:
                self._follow(pane)
                self._drop_tap()
            else:
                self._standby.dismiss()
                self._wait(None)
        self._standby.dismiss()

    def _follow(self, pane: PaneRef) -> None:
        last: Frame | TmuxError | None = None
        changed_at = time.monotonic()
        captured_at, tap_at, printed = float("-inf"), changed_at + _TAP_AFTER_SECONDS, True
        while self._wanted == pane and not self._closed:
            now = time.monotonic()
            due = captured_at + self._interval(now, changed_at, printed, last)
            if now < due:
                if isinstance(last, Frame):
                    self._standby.prepare()
                printed |= self._wait(due - now)
                continue
            captured_at, printed = now, False
            try:
                frame: Frame | TmuxError = capture(self._standby.take(), pane)
            except TmuxError as error:
                frame = error
            if frame != last:
                changed_at, last = now, frame
                self._deliver(pane, frame)
            if now >= tap_at and not (self._tap and self._tap.connected):
                self._drop_tap()
                if isinstance(frame, Frame) and not frame.piped:
                    tap_at = now + _TAP_RETRY_SECONDS
                    with suppress(TmuxError, OSError):
                        self._tap = Tap(self._tmux, pane)
            # Give the app the processor to draw this frame before the next client is started.
            printed |= self._wait(_ECHO_FRAME_SECONDS / 2)

    def _interval(self, now: float, changed_at: float, printed: bool, last: object) -> float:
        if isinstance(last, TmuxError):
            return _RECHECK_SECONDS / 2
        tapped = self._tap and self._tap.connected
        if tapped and not printed:
            return _RECHECK_SECONDS
        if now - self._key_at < _ECHO_WINDOW_SECONDS:
            return _ECHO_FRAME_SECONDS
        if printed:
            return FRAME_SECONDS
        quiet = now - max(changed_at, self._key_at)
        return min(max(FRAME_SECONDS, quiet / 4), _SLOWEST_POLL_SECONDS)

    def _wait(self, seconds: float | None) -> bool:
        """Sleep until woken, or for ``seconds``. Return whether the pane printed."""
        sources: list[int | Tap] = [self._wake_reader, *filter(None, [self._tap])]
        ready = select.select(sources, [], [], seconds)[0]
        if self._wake_reader in ready:
            os.read(self._wake_reader, 4096)
        if self._tap is None or self._tap not in ready:
            return False
        if not self._tap.drain():
            self._drop_tap()
        return True

    def _drop_tap(self) -> None:
        if self._tap:
            self._tap.close()
            self._tap = None
