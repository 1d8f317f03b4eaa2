"""Reading agents' screens, for what their records do not say."""

import time
from collections.abc import Mapping

from backend.core.errors import TmuxError
from backend.core.harnesses import harness_named
from backend.core.screen.footer import shows_busy
from backend.fleet.endpoints import Panes
from backend.fleet.snapshot import Glance
from backend.tmux.capture import Frame, capture_many
from backend.tmux.panes import PaneRef


class Glances:
    """Captures only the panes that have printed since the last look."""

    def __init__(self) -> None:
        self.seen: dict[PaneRef, Glance] = {}
        self._looked: dict[PaneRef, int] = {}

    def refresh(self, panes: Panes, harnesses: Mapping[PaneRef, str]) -> None:
        if panes.server.state == "silent":
            return
        now = int(time.time())
        self.seen = {ref: glance for ref, glance in self.seen.items() if ref in harnesses}
        self._looked = {
            ref: at for ref, at in self._looked.items() if ref in self.seen and at <= now
        }
        activity = {pane.ref: pane.activity for pane in panes.all}
        stale = [ref for ref in harnesses if activity.get(ref, now) >= self._looked.get(ref, 0)]
        try:
            frames = capture_many(panes.tmux, stale)
        except TmuxError:
            return
        for ref, frame in frames.items():
            self.seen[ref], self._looked[ref] = _read(frame, harnesses[ref]), now


def _read(frame: Frame, harness: str) -> Glance:
    return Glance(busy=shows_busy(frame.rows, [harness_named(harness)]))
