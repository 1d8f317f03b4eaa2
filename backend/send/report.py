"""The one batched note that tells the first mate what the captain did behind its back."""

import time
from pathlib import Path

from backend.core.files import modified
from backend.core.text import one_line
from backend.fleet.snapshot import FIRST_MATE
from backend.home.paths import Home
from backend.send import orders
from backend.send.journal import live_ids, new_id
from backend.send.orders import Order
from backend.send.receipt import NOT_SENT
from backend.send.store import load, save, stored_names
from backend.tmux.runner import Tmux

REQUEST_PREFIX = "cockpit-report:"
"""Starts the request id of such a note, which the captain did not write."""

_HEADING = "From the cockpit (already done; do not repeat it), the captain:"
_VISIT = "typed directly in the pane of "
_EXCERPT_CHARS = 500
_ENTRIES_A_NOTE = 200
_DEEDS = {
    orders.MESSAGE: "sent to {who}: {text}",
    orders.KEYPRESS: "pressed {text} in {who}",
    orders.INTERRUPT: "interrupted {who}",
    orders.RELAUNCH: "relaunched {who}: {text}",
    orders.ANSWER_HOLD: "answered the hold on {who}: {text}",
    orders.RELEASE_HOLD: "released the hold on {who}, so that the work may go on: {text}",
    orders.DEFER_HOLD: "put off the hold on {who} until {until}",
}


def add_order(home: Home, order: Order) -> None:
    """Add what an order did, if the first mate would not know. Safe to repeat until it closes."""
    if order.agent or order.recipient == FIRST_MATE or order.receipt.state == NOT_SENT:
        return
    text = one_line(order.text[: _EXCERPT_CHARS + 1])
    if len(order.text) > _EXCERPT_CHARS:
        text = f"{text[:_EXCERPT_CHARS]} [truncated]"
    deed = "answered {who} [key={keys}]: {text}" if order.keys else _DEEDS[order.kind]
    line = deed.format(who=order.recipient, text=text, keys=",".join(order.keys), until=order.until)
    add_line(home, line if order.receipt.delivered else f"(unconfirmed) {line}", order.id)


def add_visit(home: Home, task_id: str) -> None:
    add_line(home, _VISIT + task_id)


def add_line(home: Home, line: str, entry_id: str = "") -> None:
    save(_entries(home) / (entry_id or new_id()), {"line": one_line(line)})


def waiting_since(home: Home) -> float | None:
    """Return when the oldest thing still to be told was recorded, or None."""
    if _batch(home).exists():
        return 0
    names = stored_names(_entries(home))
    return modified(_entries(home) / names[0]) if names else None


def tell(home: Home, tmux: Tmux) -> bool:
    """Send one batch, and return whether it went. Only the clerk calls this."""
    from backend.send.notes import leave_note

    # A batch is fixed before it goes, so that a second try is the very same note.
    batch = load(_batch(home))
    retry = bool(batch)
    if not batch:
        names = stored_names(_entries(home))
        live = set(live_ids(home))
        names = [name for name in names if name not in live][:_ENTRIES_A_NOTE]
        lines = [str(load(_entries(home) / name).get("line", "")) for name in names]
        visits = dict.fromkeys(line for line in lines if line.startswith(_VISIT))
        shown = [f"- {line}" for line in lines if line and line not in visits]
        shown += [f"- {line}" for line in visits]
        batch = {"id": new_id(), "at": time.time(), "names": names, "lines": shown}
        save(_batch(home), batch)
    if batch["lines"]:
        note = orders.note("\n".join([_HEADING, *batch["lines"]]), REQUEST_PREFIX + batch["id"])
        note = note._replace(at=batch["at"], started=retry)
        if not leave_note(home, tmux, note).receipt.delivered:
            return False
    for name in batch["names"]:
        (_entries(home) / name).unlink(missing_ok=True)
    _batch(home).unlink()
    return True


def _entries(home: Home) -> Path:
    return home.private / "outbox" / "to-tell"


def _batch(home: Home) -> Path:
    return home.private / "outbox" / "batch.json"
