"""Reading agents' screens, for what their records do not say."""

import re
import time
from collections.abc import Mapping

from backend.core.errors import TmuxError
from backend.core.harnesses import harness_named
from backend.core.screen.composer import read_composer
from backend.core.screen.dialog import dialog_subject, read_dialog
from backend.core.screen.footer import shows_busy
from backend.core.screen.question import read_question
from backend.core.text import one_line
from backend.fleet.endpoints import Panes
from backend.fleet.snapshot import Glance
from backend.tmux.capture import Frame, capture_many
from backend.tmux.panes import PaneRef

ASKS_SECONDS = 2
"""A reply that is still arriving can pause on a question mark."""
STUCK_SECONDS = 10
"""For a message that a program typed."""
STUCK_DRAFT_SECONDS = 120
"""For other text in a worker's composer, which a person may be writing."""
STUCK_AT_FIRST_MATE_SECONDS = 600

_TYPED_BY_A_PROGRAM = re.compile(r"\W{0,2}(fm-from-firstmate\]|FIRSTMATE_OP|Firstmate instruction)")
_MAX_WORDS_CHARS = 300


class Glances:
    """Captures only the panes that have printed since the last look."""

    def __init__(self) -> None:
        self.seen: dict[PaneRef, Glance] = {}
        self._read: dict[PaneRef, Glance] = {}
        """What each screen shows, before it has stood long enough to count."""
        self._looked: dict[PaneRef, int] = {}

    def refresh(
        self, panes: Panes, harnesses: Mapping[PaneRef, str], first_mate: PaneRef | None = None
    ) -> None:
        if panes.server.state == "silent":
            return
        now = int(time.time())
        self._read = {ref: glance for ref, glance in self._read.items() if ref in harnesses}
        self._looked = {
            ref: at for ref, at in self._looked.items() if ref in self._read and at <= now
        }
        activity = {pane.ref: pane.activity for pane in panes.all}
        stale = [ref for ref in harnesses if activity.get(ref, now) >= self._looked.get(ref, 0)]
        try:
            frames = capture_many(panes.tmux, stale)
        except TmuxError:
            return
        for ref, frame in frames.items():
            glance, before = read_screen(frame, harnesses[ref]), self._read.get(ref)
            if glance.need:
                unchanged = before and before._replace(since=None) == glance
                since = before.since if before and unchanged else activity.get(ref, now)
                glance = glance._replace(since=since)
            self._read[ref], self._looked[ref] = glance, now
        self.seen = {
            ref: glance if _has_stood(glance, now, ref == first_mate) else Glance(glance.busy)
            for ref, glance in self._read.items()
        }


def read_screen(frame: Frame, harness: str) -> Glance:
    rows, cursor_y = frame.rows, frame.cursor_y
    # First, because a harness may leave its spinner on screen above a dialog.
    if dialog := read_dialog(rows, cursor_y, harness):
        words = f"{dialog} {dialog_subject(rows, dialog)}".rstrip()
        return Glance(False, "dialog", words[:_MAX_WORDS_CHARS])
    busy = shows_busy(rows, [harness_named(harness)])
    composer = None if busy else read_composer(rows, cursor_y, harness)
    if composer and composer.draft:
        return Glance(False, "stuck", f"unsent: {one_line(composer.draft)[:_MAX_WORDS_CHARS]}")
    if composer and composer.rows and (question := read_question(rows, composer.rows.start)):
        return Glance(False, "asks", question)
    return Glance(busy)


def _has_stood(glance: Glance, now: float, at_first_mate: bool) -> bool:
    if glance.need == "asks":
        wait = ASKS_SECONDS
    elif glance.need != "stuck":
        return True
    elif _TYPED_BY_A_PROGRAM.match(glance.words.removeprefix("unsent: ")):
        wait = STUCK_SECONDS
    else:
        wait = STUCK_AT_FIRST_MATE_SECONDS if at_first_mate else STUCK_DRAFT_SECONDS
    return abs(now - (glance.since or 0)) >= wait  # The clock may have been set back.
