"""Changing a task in flight: promoting a scout, and restarting an agent."""

import os
import time
from pathlib import Path

from backend.core.text import one_line
from backend.crew.briefs import launch_line, save_request, saved_request, write_brief
from backend.crew.launch import launch_agent, launchable
from backend.crew.own import Refused, task_record
from backend.crew.projects import base_branch, find_project
from backend.crew.secondmates import launch_secondmate
from backend.crew.turns import new_generation
from backend.home.backlog_edit import editing
from backend.home.meta import Meta, task_lock, write_meta
from backend.home.paths import Home
from backend.home.status import append_status
from backend.home.steering import write_steer
from backend.send.doorbell import ring_doorbell
from backend.send.marker import MARK
from backend.tmux.runner import Tmux
from backend.tmux.windows import close_window, find_window

PROMOTION = "You are promoted from scout to ship."

_MAX_NOTE_CHARS = 4000


def promote_task(home: Home, tmux: Tmux, task_id: str, text: str = "") -> None:
    """Have a scout build what it found, in the same window and worktree."""
    with task_lock(home, task_id):
        meta = task_record(home, task_id)
        if meta.kind != "scout":
            raise Refused(f"{task_id} is a {meta.kind}, and only a scout can be promoted")
        clone = Path(meta.get("project"))
        mode = find_project(home, clone.name).mode
        ship = Meta({**meta.fields, "kind": "ship", "mode": mode, "yolo": "off"})
        order = text.strip() or "Make the change that your report recommends."
        save_request(home, task_id, f"{order}\n\nFirst asked: {saved_request(home, task_id)}")
        write_brief(home, task_id, ship, base_branch(clone))
        with editing(home) as backlog:
            if backlog.row(task_id):
                backlog.tag(task_id, "kind", "ship")
        append_status(home, task_id, "working", "promoted to a ship", at=int(time.time()))
        write_meta(home, task_id, ship.fields)
    steer = f"{MARK}{PROMOTION} Read your new brief, {home.brief(task_id)}, and follow it."
    write_steer(home, task_id, steer)
    if pane := find_window(tmux, meta.target):  # If this ring fails, the watcher rings again.
        ring_doorbell(home, tmux, task_id, pane.ref, meta.harness)


def relaunch_task(home: Home, tmux: Tmux, task_id: str, note: str, harness: str = "") -> None:
    """Replace a task's agent with a new one. The worktree, and all work in it, stays."""
    with task_lock(home, task_id):
        meta = task_record(home, task_id)
        chosen, worktree = launchable(harness or meta.harness), Path(meta.worktree)
        if not worktree.is_dir():
            raise Refused(f"{worktree} is gone, so there is nowhere to restart {task_id}")
        close_window(tmux, meta.target)
        fields = {**meta.fields, "harness": chosen.name}
        fields["spawn_gen"] = f"s{int(time.time())}.{os.getpid()}"
        if meta.kind == "secondmate":
            launch_secondmate(home, tmux, task_id, chosen)
        else:
            fields["busy_gen"] = new_generation(home, task_id, chosen)
            told = "An earlier worker began this, so look at the worktree first. "
            line = launch_line(home, task_id, told + one_line(note)[:_MAX_NOTE_CHARS])
            launch_agent(home, tmux, meta.target, chosen, task_id, worktree, line)
        write_meta(home, task_id, fields)
