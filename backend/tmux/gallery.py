"""A thread that captures several panes in one call: often while they change, seldom at rest."""

import threading
from collections.abc import Callable, Sequence

from backend.core.errors import TmuxError
from backend.tmux.capture import Frame, capture_many
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux

_QUICKEST_SECONDS = 0.08
_SLOWEST_SECONDS = 0.4


class Gallery:
    """Calls ``deliver`` from its own thread with each new set of frames; None if tmux fails."""

    def __init__(
        self, tmux: Tmux, deliver: Callable[[dict[PaneRef, Frame] | None], object]
    ) -> None:
        self._tmux, self._deliver = tmux, deliver
        self._panes: Sequence[PaneRef] = ()
        self._woken = threading.Event()
        self._closed = False
        threading.Thread(target=self._run, name="gallery", daemon=True).start()

    def show(self, panes: Sequence[PaneRef]) -> None:
        if panes != self._panes:
            self._panes = panes
            self._woken.set()

    def close(self) -> None:
        self._closed = True
        self._woken.set()

    def _run(self) -> None:
        last: dict[PaneRef, Frame] | None = {}
        pause = _QUICKEST_SECONDS
        while not self._closed:
            self._woken.clear()
            try:
                frames = capture_many(self._tmux, self._panes)
            except TmuxError:
                frames = None
            pause = min(pause * 1.5, _SLOWEST_SECONDS) if frames == last else _QUICKEST_SECONDS
            if frames != last:
                self._deliver(last := frames)
            self._woken.wait(pause)
