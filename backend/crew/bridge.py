"""Bringing the first mate and the watcher up and down. Both live in tmux, and outlive the app."""

import time
from typing import NamedTuple

from backend.core.files import first_line, write_atomically
from backend.core.harnesses import harness_running
from backend.core.processes import process
from backend.crew.briefs import operational
from backend.crew.digest import digest
from backend.crew.launch import choose_harness, launch_agent, run_in_window
from backend.crew.own import FIRST_MATE_AGENT, Refused, session_started, window_target
from backend.home.locks import locked
from backend.home.paths import Home
from backend.home.supervision import session_lock, session_pid, watcher_pid
from backend.send.scripts import OWN_COMMAND
from backend.tmux.capture import history_text
from backend.tmux.panes import Pane
from backend.tmux.runner import Tmux
from backend.tmux.windows import close_window, find_window

WATCHER_WINDOW = "watcher"

_START_SECONDS = 20


class Parts(NamedTuple):
    """Which of the two were started, or stopped."""

    first_mate: bool
    watcher: bool


def bring_up(home: Home, tmux: Tmux, harness: str = "") -> Parts:
    """Start whichever of the two is not running."""
    with locked(home.state / ".up.lock", 3 * _START_SECONDS):
        chosen = None if _first_mate_runs(home) else choose_harness(home, harness)
        usual = first_line(home.config / "harness").lower()
        if not chosen and harness and harness.lower() != usual:
            raise Refused(f"a first mate is running; to change to {harness}, cockpit down first")
        watcher = start_watcher(home, tmux)
        if chosen:
            if chosen.name != usual:  # Its workers then use the same one.
                write_atomically(home.config / "harness", f"{chosen.name}\n", durable=False)
            target, line = window_target(home, FIRST_MATE_AGENT), session_start_line(home)
            pane = launch_agent(home, tmux, target, chosen, FIRST_MATE_AGENT, home.root, line)
            take_session_lock(home, pane)
        if watcher:
            _await_watcher(home, tmux)
        return Parts(chosen is not None, watcher)


def bring_down(home: Home, tmux: Tmux) -> Parts:
    """Stop what ``bring_up`` started. Workers, and a watcher that was run by hand, go on."""
    with locked(home.state / ".up.lock", 3 * _START_SECONDS):
        watcher = stop_watcher(home, tmux)
        first_mate = close_window(tmux, window_target(home, FIRST_MATE_AGENT))
        if not _first_mate_runs(home):
            session_lock(home).unlink(missing_ok=True)
        return Parts(first_mate, watcher)


def start_watcher(home: Home, tmux: Tmux) -> bool:
    if watcher_pid(home):
        return False
    target = window_target(home, WATCHER_WINDOW)
    run_in_window(home, tmux, target, home.root, [*OWN_COMMAND, "watch"], {})
    return True


def stop_watcher(home: Home, tmux: Tmux) -> bool:
    return close_window(tmux, window_target(home, WATCHER_WINDOW))


def session_start_line(home: Home) -> str:
    return operational("session-start", digest(home))


def take_session_lock(home: Home, pane: Pane) -> None:
    for record in (session_lock(home), session_started(home)):
        write_atomically(record, f"{pane.ref.pid}\n", durable=False)


def _first_mate_runs(home: Home) -> bool:
    holder = process(session_pid(home))
    return bool(holder and harness_running(holder.command_line))


def _await_watcher(home: Home, tmux: Tmux) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not watcher_pid(home):
        pane = find_window(tmux, window_target(home, WATCHER_WINDOW))
        if pane is None or pane.dead or time.monotonic() > deadline:
            said = history_text(tmux, pane.ref).strip()[-500:] if pane else ""
            raise Refused(f"the watcher did not start; try cockpit watch. {said}")
        time.sleep(0.02)
