"""Telling a resting first mate that wakes are waiting."""

import time

from backend.core.files import modified
from backend.core.harnesses import harness_named
from backend.core.screen.composer import read_composer
from backend.core.screen.footer import shows_busy
from backend.core.text import counted, one_line
from backend.crew.briefs import as_shown_by, operational
from backend.crew.own import session_started
from backend.fleet.endpoints import Panes
from backend.fleet.first_mate import FirstMateFinder
from backend.home.paths import Home
from backend.home.wakes import Wake
from backend.send.receipt import NOT_SENT
from backend.send.typed import type_message
from backend.tmux.capture import capture, history_text
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux
from backend.watch.queue import log_delivery, number_of, waiting_wakes

_NAMED_WAKES = 4
_MAX_DOUBLINGS = 5
_START_SECONDS = 30


class Rouser:
    def __init__(self, home: Home, tmux: Tmux, repeat: float) -> None:
        self._home, self._tmux, self._repeat = home, tmux, repeat
        self._finder, self._panes = FirstMateFinder(home), Panes(tmux)
        self._told: tuple[PaneRef, int] | None = None
        """The first mate that was last roused, and the newest wake of that time."""
        self._times = 0
        self._again_at = 0.0

    def __call__(self) -> None:
        wakes = waiting_wakes(self._home)
        if not wakes:
            return
        endpoint = self._finder.find(self._panes.refresh()).endpoint
        if endpoint.agent != "alive" or endpoint.pane is None:
            return
        news = (endpoint.pane, max(map(number_of, wakes)))
        if news == self._told and time.monotonic() < self._again_at:
            return
        if is_starting(self._home, self._tmux, endpoint.pane):
            return
        if not self._rests(endpoint.pane, endpoint.harness):
            return
        line = as_shown_by(harness_named(endpoint.harness), wake_line(wakes))
        receipt = type_message(self._tmux, endpoint.pane, endpoint.harness, line)
        if receipt.state != NOT_SENT:
            log_delivery(self._home, wakes)
            self._times = self._times + 1 if news == self._told else 0
            delay = self._repeat * 2 ** min(self._times, _MAX_DOUBLINGS)
            self._told, self._again_at = news, time.monotonic() + delay

    def _rests(self, pane: PaneRef, harness: str) -> bool:
        """Nobody asked for this message, so it waits for a composer that is provably empty."""
        frame, known = capture(self._tmux, pane), harness_named(harness)
        if frame.in_mode or shows_busy(frame.rows, [known]):  # In copy mode somebody is reading.
            return False
        return read_composer(frame.rows, frame.cursor_y, harness).clear


def is_starting(home: Home, tmux: Tmux, pane: PaneRef) -> bool:
    """A harness may show an empty composer for a moment before it takes its first prompt."""
    age = time.time() - (modified(session_started(home)) or 0)
    return age < _START_SECONDS and "session-start" not in history_text(tmux, pane)


def wake_line(wakes: tuple[Wake, ...]) -> str:
    """Name the wakes, but repeat none of their text: that comes from workers and from outside."""
    names = list(dict.fromkeys(map(_name, wakes)))
    shown = ", ".join(names[:_NAMED_WAKES] + ["…"] * (len(names) > _NAMED_WAKES))
    body = f"{counted(len(wakes), 'wake')} ({shown}). Run cockpit wake drain."
    return operational("watcher", body)


def _name(wake: Wake) -> str:
    task = {"signal": wake.key.removesuffix(".status"), "stale": wake.key.partition(":fm-")[2]}
    return one_line(f"{wake.kind} {task.get(wake.kind, '')}")
