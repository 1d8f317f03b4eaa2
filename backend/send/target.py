"""Who a selector names, and by which route and in what form text reaches them."""

from contextlib import suppress
from typing import NamedTuple

from backend.core.errors import CockpitError, Unreadable
from backend.fleet.endpoints import Panes
from backend.fleet.first_mate import FirstMateFinder
from backend.fleet.snapshot import FIRST_MATE, Endpoint
from backend.home.capabilities import script
from backend.home.meta import Meta, read_meta, task_ids
from backend.home.paths import Home
from backend.send.marker import is_command, mark_request, mark_steer
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux

TYPED, INBOX, SCRIPT = "typed", "inbox", "script"


class Target(NamedTuple):
    name: str
    """A task's id, ``FIRST_MATE``, or an explicit target."""
    meta: Meta = Meta({})
    is_task: bool = False

    @property
    def is_secondmate(self) -> bool:
        return self.is_task and self.meta.kind == "secondmate"

    def wire(self, text: str, corr: str) -> str:
        """Return ``text`` as the recipient gets it."""
        if self.is_secondmate:
            return mark_request(text, corr)
        return mark_steer(text, self.meta.harness) if self.is_task else text

    def runs_command(self, text: str) -> bool:
        return is_command(text, self.meta.harness) and not self.is_secondmate

    def route(self, home: Home, text: str) -> str:
        if not self.meta.on_local_tmux:
            return SCRIPT
        if self.is_task and home.own:
            return TYPED if self.runs_command(text) else INBOX
        return SCRIPT if self.is_task and script(home, "fm-task-inbox-lib.sh") else TYPED


def resolve(home: Home, selector: str) -> Target:
    """Return who a person means, by a recipient's name, ``fm-<id>`` or ``first-mate``."""
    if not read_meta(home, selector):
        if selector == "first-mate":
            return Target(FIRST_MATE)
        if read_meta(home, task_id := selector.removeprefix("fm-")):
            return recipient(home, task_id)
    return recipient(home, selector)


def recipient(home: Home, name: str) -> Target:
    """Return exactly who an order names. A task that has gone leaves its orders to nobody."""
    if name == FIRST_MATE:
        return Target(FIRST_MATE)
    if meta := read_meta(home, name):
        if not meta.target:
            raise CockpitError(f"the record of {name} names no window")
        return Target(name, meta, is_task=True)
    for task_id in task_ids(home) if ":" in name or not name.startswith("fm-") else ():
        with suppress(Unreadable):
            meta = read_meta(home, task_id)
            if meta and name and name in (meta.get("window"), meta.get("terminal")):
                return Target(name, meta)
    if ":" in name:
        return Target(name, Meta({"backend": "herdr"} if name.count(":") > 1 else {}))
    raise CockpitError(f"there is no task {name}; `cockpit status` lists them")


def find_pane(home: Home, tmux: Tmux, target: Target) -> PaneRef:
    """Return the pane in which a local target runs now, or raise with the reason."""
    panes = Panes(tmux).refresh()
    if target.name == FIRST_MATE:
        endpoint = FirstMateFinder(home).find(panes).endpoint
    else:
        endpoint = panes.endpoint_at(target.meta.target if target.is_task else target.name)
    if reason := why_unreachable(endpoint):
        raise CockpitError(reason)
    assert endpoint.pane
    return endpoint.pane


def why_unreachable(endpoint: Endpoint) -> str:
    if endpoint.agent == "dead":
        return "the agent is gone: it has exited"
    if endpoint.pane:
        return ""
    why = endpoint.why_no_view.rstrip(".") or "its pane was not found"
    return why[0].lower() + why[1:]
