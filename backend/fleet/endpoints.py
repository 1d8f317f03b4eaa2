"""Matching records to panes by exact name, and telling whether an agent still runs there."""

import shutil
import time
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from backend.core.errors import CockpitError, NoTmuxServer, TmuxError
from backend.core.harnesses import harness_running, is_shell
from backend.core.processes import Process, is_alive, processes_on
from backend.fleet.snapshot import Endpoint, Server
from backend.home.meta import Meta
from backend.tmux.panes import Pane, PaneRef, list_panes
from backend.tmux.runner import Tmux

_RECHECK_SECONDS = 4.0


class Occupant(NamedTuple):
    agent: str
    harness: str = ""
    pid: int = 0


class Panes:
    """The server's panes as last listed, and who is in them."""

    def __init__(self, tmux: Tmux, hidden: str = "") -> None:
        """``hidden`` is the id of the app's own pane, which it must never mirror."""
        self.tmux = tmux
        self._hidden = hidden
        self._harness_running = lru_cache(maxsize=256)(harness_running)
        self.server = Server()
        self.all: list[Pane] = []
        self._by_target: dict[str, list[Pane]] = {}
        self._inspected: dict[tuple[PaneRef, str], tuple[Occupant, float]] = {}

    def refresh(self) -> Panes:
        try:
            listed, server = list_panes(self.tmux), Server()
        except NoTmuxServer as error:
            listed, server = [], Server("absent", str(error), time.time())
        except TmuxError as error:
            listed, server = self.all, Server("silent", str(error), time.time())
        by_target: dict[str, list[Pane]] = {}
        panes = [pane for pane in listed if pane.ref.id != self._hidden]
        for pane in panes:
            by_target.setdefault(pane.target, []).append(pane)
        self.all, self._by_target = panes, by_target
        if server.state != self.server.state:
            self.server = server
        return self

    def named(self, target: str) -> list[Pane]:
        return self._by_target.get(target, [])

    def inspect(self, panes: Iterable[Pane]) -> None:
        """Look up, in one call, the processes of panes whose program name tells too little."""
        now = time.monotonic()
        present = {(pane.ref, pane.command) for pane in self.all}
        known = {
            key: (occupant, at)
            for key, (occupant, at) in self._inspected.items()
            if key in present
            and (is_alive(occupant.pid) if occupant.pid else now - at < _RECHECK_SECONDS)
        }
        unknown = [p for p in panes if not self._evident(p) and (p.ref, p.command) not in known]
        try:
            running = processes_on(pane.tty for pane in unknown)
        except CockpitError:
            running = []
        for pane in unknown:
            foreground = [p for p in running if p.tty == pane.tty and p.foreground]
            known[pane.ref, pane.command] = _occupant_among(foreground), now
        self._inspected = known

    def occupant(self, pane: Pane) -> Occupant:
        if evident := self._evident(pane):
            return evident
        if (pane.ref, pane.command) not in self._inspected:
            self.inspect([pane])
        return self._inspected.get((pane.ref, pane.command), (Occupant("unreadable"),))[0]

    def endpoint(self, meta: Meta) -> Endpoint:
        if meta.remote_host:
            return Endpoint(
                why_no_view=f"It runs on {meta.remote_host}; only local panes are live."
            )
        if not meta.on_local_tmux:
            why = f"It runs in {meta.backend}; only tmux panes are live."
            return Endpoint(None if _installed(meta.backend) else False, why_no_view=why)
        if not meta.target:
            return Endpoint(False, "unreadable", why_no_view="Its record names no window.")
        return self.endpoint_at(meta.target)

    def endpoint_at(self, target: str) -> Endpoint:
        """Return what is in the window with exactly this ``session:window`` name."""
        panes = self.named(target)
        if len({pane.window_id for pane in panes}) > 1:
            why = f"Several windows are named {target}. Rename all but the agent's."
            return Endpoint(True, "ambiguous", why_no_view=why)
        if panes:
            # In a split window the agent's pane is not always the active one.
            return self.endpoint_in(max(panes, key=self._likelihood))
        if self.server.state == "silent":
            return Endpoint(None, "unreadable", why_no_view=f"{self.server.message}.")
        absent = self.server.state == "absent"
        why = "No tmux server is running." if absent else f"Its window, {target}, is closed."
        return Endpoint(False, "missing", why_no_view=why)

    def endpoint_in(self, pane: Pane) -> Endpoint:
        if self.server.state == "silent":
            return Endpoint(None, "unreadable", pane.ref)
        occupant = self.occupant(pane)
        return Endpoint(True, occupant.agent, pane.ref, occupant.harness)

    def _likelihood(self, pane: Pane) -> tuple[bool, int]:
        # Oldest first, not the active one, so that the choice does not follow the user's focus.
        return self.occupant(pane).agent == "alive", -int(pane.ref.id[1:])

    def _evident(self, pane: Pane) -> Occupant | None:
        if pane.dead:
            return Occupant("dead")
        harness = self._harness_running(pane.command)
        return Occupant("alive", harness.name) if harness else None


def _occupant_among(foreground: Sequence[Process]) -> Occupant:
    for process in foreground:
        if harness := harness_running(process.command_line):
            return Occupant("alive", harness.name, process.pid)
    if not foreground:
        return Occupant("unreadable")
    only_shells = all(is_shell(process.command_line.split()[0]) for process in foreground)
    return Occupant("dead" if only_shells else "ambiguous")


@cache
def _installed(program: str) -> bool:
    return program.isalnum() and shutil.which(program) is not None
