"""Finding the first mate's pane. Firstmate records only its process, in the session lock."""

import json
from contextlib import suppress

from backend.core.errors import CockpitError
from backend.core.files import read_text
from backend.core.harnesses import harness_running
from backend.core.processes import Process, is_alive, process
from backend.core.settings import write_private
from backend.fleet.endpoints import Panes
from backend.fleet.snapshot import Endpoint, FirstMate
from backend.home.paths import Home
from backend.home.supervision import session_pid
from backend.tmux.panes import Pane

_MAX_ANCESTORS = 16
_WHY_NO_VIEW = {
    "free": "No first mate has started in this home.",
    "stale": "The first mate's session has ended.",
    "live": "The first mate is running, but not on this tmux server.",
}


class FirstMateFinder:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._lineage: list[Process] = []
        """The lock's holder and as many of its ancestors as were needed."""

    def find(self, panes: Panes) -> FirstMate:
        pid, holder = 0, None
        with suppress(CockpitError):
            pid = session_pid(self._home)
            holder = self._holder(pid)
        harness = holder and harness_running(holder.command_line)
        lock = "live" if harness else "stale" if pid else "free"
        name = harness.name if harness else ""
        with suppress(CockpitError):  # ps may time out.
            if harness and (pane := self._pane_of_holder(panes)):
                return FirstMate(lock, pane.target, Endpoint(True, "alive", pane.ref, name))
        if pane := self._picked(panes):
            endpoint = panes.endpoint_in(pane)
            return FirstMate(
                lock, pane.target, endpoint._replace(harness=name or endpoint.harness), True
            )
        why = _WHY_NO_VIEW[lock] if panes.server.state == "up" else f"{panes.server.message}."
        return FirstMate(lock, "", Endpoint(harness=name, why_no_view=why))

    def _holder(self, pid: int) -> Process | None:
        known = self._lineage[0] if self._lineage else None
        if not (
            known and known.pid == pid and is_alive(pid) and harness_running(known.command_line)
        ):
            known = process(pid)
            self._lineage = [known] if known else []
        return known

    def _pane_of_holder(self, panes: Panes) -> Pane | None:
        for depth in range(_MAX_ANCESTORS if panes.all else 0):
            if depth == len(self._lineage):
                above = self._lineage[-1].parent
                if above <= 1 or not (parent := process(above)):
                    return None
                self._lineage.append(parent)
            member = self._lineage[depth]
            for pane in panes.all:
                if not pane.dead and (pane.ref.pid == member.pid or pane.tty == member.tty):
                    return pane
        return None

    def _picked(self, panes: Panes) -> Pane | None:
        try:
            choice = json.loads(read_text(self._home.private / "first-mate.json") or "")
            ref, target = tuple(choice["pane"]), str(choice["target"])
        except CockpitError, ValueError, LookupError, TypeError:
            return None
        if same := next((pane for pane in panes.all if pane.ref == ref), None):
            return same
        # After a restart only the name is left, and a name alone could be anything's.
        agents = [pane for pane in panes.named(target) if panes.occupant(pane).agent == "alive"]
        return agents[0] if len(agents) == 1 else None


def pick_first_mate(home: Home, pane: Pane) -> None:
    """Remember the captain's choice, for when the session lock leads to no pane."""
    choice = {"v": 1, "pane": pane.ref, "target": pane.target}
    write_private(home.private / "first-mate.json", json.dumps(choice))
