"""What would happen if the captain acted now. Quick enough to ask at every keystroke."""

import os
import re
import shutil
from typing import NamedTuple

from backend.fleet.snapshot import FIRST_MATE, Snapshot
from backend.home.capabilities import code_root, script
from backend.home.replies import AWAITING_PHASES
from backend.home.supervision import Watcher
from backend.send import orders
from backend.send.marker import (
    MAX_MESSAGE_BYTES,
    SEPARATOR,
    corr_in,
    is_command,
    why_not_text,
    with_newlines,
)
from backend.send.target import INBOX, SCRIPT, TYPED, Target, why_unreachable

NEW_CORR = "…"
"""Stands in a plan for the id that a request gets when it is sent."""

_ROUTE_WORDS = {
    TYPED: "typed into its pane",
    INBOX: "through its steering inbox",
    SCRIPT: "through this home's fm-send.sh",
}


class Plan(NamedTuple):
    recipient: str
    route: str
    """``typed``, ``inbox`` or ``script``."""
    wire: str
    marked: bool
    warnings: tuple[str, ...] = ()
    refusal: str = ""
    """Why it cannot go as things stand."""

    @property
    def route_words(self) -> str:
        return _ROUTE_WORDS[self.route]


def plan(snapshot: Snapshot, recipient: str, text: str) -> Plan:
    text, task = with_newlines(text), snapshot.tasks.get(recipient)
    target = Target(recipient, task.meta, is_task=True) if task else Target(recipient)
    route, limit = target.route(snapshot.home, text), MAX_MESSAGE_BYTES
    if route == SCRIPT:
        from backend.send.scripts import MAX_ARGUMENT_BYTES

        limit = MAX_ARGUMENT_BYTES
    corr = corr_in(text) if target.is_secondmate else ""
    reused = corr and any(
        (r.corr, r.record.task_id) == (corr, recipient) and r.record.phase in AWAITING_PHASES
        for r in snapshot.requests
    )
    warnings = (_about_marking(snapshot, target, text), watcher_warning(snapshot.watcher))
    return Plan(
        recipient,
        route,
        target.wire(text, corr if reused else NEW_CORR),
        target.is_task and not target.runs_command(text),
        tuple(filter(None, warnings)),
        why_unavailable(snapshot, orders.MESSAGE, recipient) or why_not_text(text, limit),
    )


def watcher_warning(watcher: Watcher) -> str:
    return "the watcher is down, so the first mate may not notice what follows" * watcher.down


def why_unavailable(snapshot: Snapshot, kind: str, recipient: str = FIRST_MATE) -> str:
    """Return why an order of this kind cannot be carried out here, or empty."""
    home, task = snapshot.home, snapshot.tasks.get(recipient)
    if kind == orders.NOTE:
        return ""
    if kind in orders.HOLD_KINDS:
        if not home.own and not script(home, "fm-captain-hold.sh"):
            return "this home has no bin/fm-captain-hold.sh; tell the first mate instead"
        if not home.own and not shutil.which("tasks-axi"):
            return "this home's holds need tasks-axi, which is not on PATH"
        return orders.why_not_settled(snapshot.backlog, kind, recipient) if snapshot.backlog else ""
    if kind in (orders.AWAY, orders.QUIET) and home.own:
        return f"a home that the cockpit runs has no {kind} mode"
    if kind == orders.QUIET and not (
        os.path.isdir(code_root(home) / ".agents" / "skills" / "quiet")
        or script(home, "fm-afk-contract.sh", "quiet")
    ):
        return "this home's firstmate is older than quiet mode"
    to_first_mate = kind in (orders.MERGE, orders.AWAY, orders.QUIET)
    if to_first_mate or (recipient == FIRST_MATE and kind in (orders.MESSAGE, orders.KEYPRESS)):
        return why_unreachable(snapshot.first_mate.endpoint)
    if task is None:
        return "only a worker can be chosen" if recipient == FIRST_MATE else f"{recipient} is gone"
    if kind == orders.RELAUNCH:
        if task.meta.remote_host:
            return f"it runs on {task.meta.remote_host}, and can be relaunched only there"
        found = home.own or script(home, "fm-control.sh") is not None
        return "" if found else "this home has no bin/fm-control.sh"
    scripted = Target(recipient, task.meta, is_task=True).route(home, "") == SCRIPT
    if scripted and not script(home, "fm-send.sh"):
        return "it is reached through bin/fm-send.sh, which this home does not have"
    return why_unreachable(task.endpoint) if task.meta.on_local_tmux else ""


def _about_marking(snapshot: Snapshot, target: Target, text: str) -> str:
    if target.name == FIRST_MATE:
        stays = not text or text.startswith((SEPARATOR, "/afk"))
        return "this ends away mode" * (snapshot.posture.mode == "away" and not stays)
    if not is_command(text, target.meta.harness):
        return ""
    if target.is_secondmate:
        return "a secondmate's messages are always marked, so this command reaches it as prose"
    if re.match(r"/[^\s/]*[/.]|\$\d", text):
        return f"it goes unmarked, because a leading {text[0]} makes a command; put a word first"
    return "it goes unmarked, as a command"
