"""A thread that captures one pane each time it changes."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from backend.core.errors import TmuxError
from backend.tmux.capture import Frame, capture
from backend.tmux.film import FRAMES, Film
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Standby, Tmux
from backend.tmux.tap import Tap

FRAME_SECONDS = 1 / 30
_STREAMING_FRAMES = 4
_TYPING_SECONDS = 0.3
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
        self._last: Frame | TmuxError | None = None
        self._changed_at = 0.0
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
        self._last, self._changed_at = None, time.monotonic()
        captured_at, tap_at = float("-inf"), self._changed_at + _TAP_AFTER_SECONDS
        printed, streak = True, 0
        while self._wanted == pane and not self._closed:
            now = time.monotonic()
            due = captured_at + self._interval(now, printed)
            if now < due:
                if isinstance(self._last, Frame):
                    self._standby.prepare()
                printed |= self._wait(due - now)
                continue
            steady, captured_at, printed = now - captured_at < 2 * FRAME_SECONDS, now, False
            try:
                frame: Frame | TmuxError = capture(self._standby.take(), pane)
            except TmuxError as error:
                frame = error
            streak = streak + 1 if self._show(pane, frame) and steady else 0
            if now >= tap_at and not (self._tap and self._tap.connected):
                self._drop_tap()
                if isinstance(frame, Frame) and not frame.piped:
                    tap_at = now + _TAP_RETRY_SECONDS
                    with suppress(TmuxError, OSError):
                        self._tap = Tap(self._tmux, pane)
            # Give the app the processor to draw this frame before the next client is started.
            printed |= self._wait(_ECHO_FRAME_SECONDS / 2)
            if streak >= _STREAMING_FRAMES and now - self._key_at > _TYPING_SECONDS:
                with suppress(TmuxError):  # The next capture meets it too, and reports it.
                    while self._film(pane):
                        pass
                printed, streak = True, 0

    def _show(self, pane: PaneRef, frame: Frame | TmuxError) -> bool:
        changed = frame != self._last
        if changed:
            self._last, self._changed_at = frame, time.monotonic()
            self._deliver(pane, frame)
        return changed

    def _film(self, pane: PaneRef) -> bool:
        """Follow a pane that prints without pause. Return whether it still does, undisturbed."""
        changes = 0
        with closing(Film(self._standby.take(), pane, FRAME_SECONDS)) as film:
            self._standby.prepare()
            while not film.ended:
                sources: list[int | Film] = [self._wake_reader, film]
                if select.select(sources, [], [], _RECHECK_SECONDS)[0] != [film]:
                    return False
                if frame := film.read():
                    changes += self._show(pane, frame)
        return changes > FRAMES // 2

    def _interval(self, now: float, printed: bool) -> float:
        if isinstance(self._last, TmuxError):
            return _RECHECK_SECONDS / 2
        tapped = self._tap and self._tap.connected
        if tapped and not printed:
            return _RECHECK_SECONDS
        if now - self._key_at < _ECHO_WINDOW_SECONDS:
            return _ECHO_FRAME_SECONDS
        if printed:
            return FRAME_SECONDS
        quiet = now - max(self._changed_at, self._key_at)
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
