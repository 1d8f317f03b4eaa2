"""Who a selector names, and by which route and in what form text reaches them."""

from typing import NamedTuple

from backend.core.errors import CockpitError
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
    for task_id in (selector, selector.removeprefix("fm-")):
        if meta := read_meta(home, task_id):
            if not meta.target:
                raise CockpitError(f"the record of {task_id} names no window")
            return Target(task_id, meta, is_task=True)
    if selector in (FIRST_MATE, "first-mate"):
        return Target(FIRST_MATE)
    if ":" in selector or not selector.startswith("fm-"):
        for meta in filter(None, (read_meta(home, task_id) for task_id in task_ids(home))):
            if selector and selector in (meta.get("window"), meta.get("terminal")):
                return Target(selector, meta)
    if ":" in selector:
        return Target(selector, Meta({"backend": "herdr"} if selector.count(":") > 1 else {}))
    raise CockpitError(f"there is no task {selector}; `cockpit status` lists them")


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
