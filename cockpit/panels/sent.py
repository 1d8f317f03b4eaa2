"""Sent: what became of each message and note."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from backend.fleet.snapshot import FIRST_MATE, Snapshot
from cockpit.paint.lines import BOLD, Line, quoted, span, spread
from cockpit.panels.panel import Board, Look, Panel
from cockpit.situation import Item
from cockpit.wording import RECEIPTS, age

if TYPE_CHECKING:
    from backend.send.orders import Order

_NEWS_SECONDS = 600
_TROUBLES = ("not sent", "unconfirmed", "not announced")


class Sent(NamedTuple):
    id: str
    to: str
    """An agent, or ``note``."""
    text: str
    at: float
    state: str
    """A key of ``RECEIPTS``."""
    detail: str = ""
    """The reason that it did not go, or the reply."""
    order: Order | None = None

    @property
    def troubled(self) -> bool:
        return self.state in _TROUBLES


def all_sent(snapshot: Snapshot, given: Sequence[Order]) -> list[Sent]:
    """Return the captain's orders and notes, newest first."""
    found = _sent(snapshot, given) if given or snapshot.notes else ()
    return sorted(found, key=lambda sent: -sent.at)


def _sent(snapshot: Snapshot, given: Sequence[Order]) -> Iterator[Sent]:
    from backend.send import orders, progress
    from backend.send.report import REQUEST_PREFIX

    notes = {note.id: note for note in snapshot.notes}
    waiting = progress.why_notes_wait(snapshot)
    for order in given:
        state, detail = progress.receipt_of(snapshot, order, snapshot.notes)
        text = order.text if order.kind in (*orders.SPOKEN_KINDS, orders.NOTE) else _deed(order)
        if note := notes.pop(order.note_id, None):
            state = progress.note_state(snapshot, note)
            detail = waiting if state == "queued" else detail
        to = "note" if order.kind == orders.NOTE else order.recipient
        yield Sent(order.id, to, text, order.at, state, detail, order)
    for note in notes.values():
        if not note.request_id.startswith(REQUEST_PREFIX):
            state = progress.note_state(snapshot, note)
            detail = note.reply or (waiting if state == "queued" else "")
            yield Sent(note.id, "note", note.body, note.at, state, detail)


def new_troubles(before: Sequence[Order], after: Sequence[Order]) -> Iterator[str]:
    """Say which orders have just failed. They are listed too, but the list may be out of sight."""
    sending = {order.id for order in before if order.receipt.state == "sending"}
    for order in after:
        if order.id in sending and order.receipt.state in _TROUBLES:
            yield f"{order.recipient}: {order.receipt}"


def _deed(order: Order) -> str:
    name = f"{order.kind.replace('-', ' ')} {order.until}".strip()
    return f"{name}: {order.text}" if order.text else name


def _items(board: Board) -> list[Item]:
    agents = board.snapshot.tasks
    current = (
        sent
        for sent in board.sent
        if sent.troubled or sent.state == "queued" or board.now - sent.at < _NEWS_SECONDS
    )
    return [
        Item(sent.id, sent.to if sent.to in agents or sent.to == FIRST_MATE else "", sent)
        for sent in sorted(current, key=lambda sent: not sent.troubled)
    ]


def _draw(sent: Sent, look: Look) -> list[Line]:
    glyph, word, role = RECEIPTS[sent.state]
    name = (span(f"{glyph} ", role, BOLD), quoted(sent.to, "text", BOLD))
    state = (span(word, role), span(f"{age(sent.at, look.now):>4}", "muted"))
    said = quoted(sent.text, "muted")
    if sent.detail:
        said = quoted(sent.detail, "text" if role == "success" else "attention")
    return [spread(name, state, look.width), (span("  "), said)][: 1 + look.roomy]


PANEL = Panel("Sent", _items, _draw)
