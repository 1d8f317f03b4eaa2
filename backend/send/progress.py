"""What the fleet's records show of an order, a note or a request after it has gone."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from backend.core.git import GitError, inspect_git
from backend.fleet.snapshot import Request, Snapshot, Task
from backend.home.capabilities import script
from backend.home.inbox import Note, wake_key
from backend.home.steering import steering_dir
from backend.send.orders import Order
from backend.send.receipt import ANSWERED, DELIVERED, NOT_SENT, READ, SENDING, Receipt


def receipt_of(snapshot: Snapshot, order: Order, notes: Sequence[Note] = ()) -> Receipt:
    """Return an order's receipt, moved on to read or answered where a record proves it."""
    if order.receipt.state in (SENDING, NOT_SENT):
        return order.receipt
    for request in snapshot.requests if order.corr else ():
        if request.corr == order.corr:
            if not request.open:
                return Receipt(ANSWERED, request.answer.note if request.answer else "")
            if order.receipt.delivered and request.record.fields.get("turn_seen_busy") == "1":
                return Receipt(READ)
    handled = steering_dir(snapshot.home, order.recipient) / "handled"
    if order.steer and os.path.exists(handled / order.steer):
        return Receipt(READ)
    for note in notes if order.note_id else ():
        if note.id == order.note_id:
            if note.reply is not None:
                return Receipt(ANSWERED, note.reply)
            if note.announced or note.handled:
                return Receipt(READ if note.handled else DELIVERED)
    return order.receipt


def note_state(snapshot: Snapshot, note: Note) -> str:
    """Return ``queued``, ``picked up``, ``replied`` or ``not announced``."""
    home = snapshot.home
    # A first mate that is older than the inbox may take the wake and leave the note in place.
    if note.state == "queued" and not home.own and not script(home, "fm-inbox.sh"):
        waiting = any(wake.key == wake_key(note.id) for wake in snapshot.wakes)
        return "queued" if waiting else "picked up"
    return note.state


def why_notes_wait(snapshot: Snapshot) -> str:
    """Return why nothing would pick up a note now, or empty."""
    if snapshot.first_mate.lock != "live" and snapshot.first_mate.endpoint.agent != "alive":
        return "no first mate is running, so notes wait until one starts"
    if snapshot.watcher.down:
        return "the watcher is down, so notes wait for the first mate's next turn"
    if not snapshot.watcher.needed and not snapshot.home.own:
        return (
            "no watcher runs while the fleet is idle, so notes wait for the first mate's next turn"
        )
    return ""


def reply_document(snapshot: Snapshot, request: Request) -> Path | None:
    """Return the file that a secondmate's reply points to, if it lies in either home's data."""
    task = snapshot.tasks.get(request.record.task_id)
    folders = [snapshot.home.data]
    if task and task.meta.get("home") and not task.meta.remote_host:
        folders.insert(0, Path(task.meta.get("home"), "data"))
    named = re.findall(r"[\w./~+-]+\.\w+", request.answer.note[:2000] if request.answer else "")
    for folder in folders:
        for name in named:
            path = Path(os.path.realpath(folder / name.removeprefix("data/")))
            if path.is_relative_to(os.path.realpath(folder)) and os.path.isfile(path):
                return path
    return None


def head_commit(task: Task) -> str:
    """Return the commit to show before a merge request, or empty. This runs git."""
    try:
        found = task.meta.worktree and inspect_git(task.meta.worktree, "rev-parse", "HEAD").strip()
    except GitError:
        found = ""
    # The record's is the forge's own, where a pipeline may have pushed beyond the worktree.
    return task.meta.get("pr_head") or found
