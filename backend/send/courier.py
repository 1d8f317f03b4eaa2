"""Carrying out one stored order, and closing the books of one whose sender died."""

import os
import time
from contextlib import suppress

from backend.core.errors import CockpitError
from backend.core.files import explained
from backend.home.paths import Home
from backend.send import journal, orders, report
from backend.send.messages import Journal, find_steer, keep_books, send_message
from backend.send.orders import Order
from backend.send.receipt import DELIVERED, NOT_SENT, SENDING, Receipt
from backend.send.target import INBOX
from backend.send.turns import turn
from backend.tmux.runner import Tmux

_QUEUE_SECONDS = 300


def carry(home: Home, tmux: Tmux, order: Order, fd: int) -> Order:
    """Deliver an order from ``open_order``, after any earlier one to the same recipient."""
    latest = order

    def store(progress: Order) -> Order:
        nonlocal latest
        latest = journal.save_order(home, progress)
        return latest

    try:
        try:
            _wait_for_earlier(home, tmux, order)
            if order.replaces:  # First, so that no crash leaves it there to be sent once more.
                journal.remove_order(home, order.replaces)
            order = _perform(home, tmux, order, store)
        except (CockpitError, OSError) as error:
            order = _as_found(home, tmux, latest, explained(error))
        return _close(home, order)
    finally:
        os.close(fd)


def recover(home: Home, tmux: Tmux, order_id: str) -> None:
    """Close an order's books if its sender has died. Nothing is ever sent again from here."""
    with turn(home.private / "outbox" / "recovery", 60, "another order is being recovered"):
        if journal.has_sender(home, order_id) or order_id not in journal.live_ids(home):
            return
        if order := journal.load_order(home, order_id):
            _close(home, _as_found(home, tmux, order))
        journal.close_order(home, order_id)


def _wait_for_earlier(home: Home, tmux: Tmux, order: Order) -> None:
    deadline = time.monotonic() + _QUEUE_SECONDS
    for id_ in journal.live_ids(home):
        other = journal.load_order(home, id_) if id_ < order.id else None
        if other and _queue(other) == _queue(order):
            while journal.has_sender(home, id_):
                if time.monotonic() > deadline:
                    raise CockpitError("an earlier order to the same recipient has not finished")
                time.sleep(0.01)
            recover(home, tmux, id_)  # It may have answered the question that we are about to.


def _queue(order: Order) -> tuple[str, bool]:
    # A note needs no pane, so it does not wait for one.
    return order.recipient, order.kind == orders.NOTE


def _perform(home: Home, tmux: Tmux, order: Order, store: Journal) -> Order:
    if order.kind in orders.SPOKEN_KINDS:
        return send_message(home, tmux, order, store)
    if order.kind == orders.NOTE:
        from backend.send.notes import leave_note

        store(order._replace(started=True))
        return leave_note(home, tmux, order)._replace(started=True)
    from backend.send import controls

    if order.kind == orders.KEYPRESS:
        return controls.press_key(home, tmux, order, store)
    others = {orders.INTERRUPT: controls.interrupt_task, orders.RELAUNCH: controls.relaunch_task}
    return others.get(order.kind, controls.settle_hold)(home, tmux, order, store)


def _as_found(home: Home, tmux: Tmux, order: Order, error: str = "") -> Order:
    """Return an unfinished order with the receipt that the home's records bear out."""
    if order.receipt.state != SENDING:
        return order
    receipt = journal.cut_short(order)
    with suppress(CockpitError, OSError):
        if order.started and order.kind == orders.NOTE:
            from backend.send.notes import leave_note, saved_note

            if saved_note(home, order):
                return leave_note(home, tmux, order)  # Adds only the wake, if that is missing.
            receipt = journal.cut_short(order._replace(started=False))
        elif order.started and order.route == INBOX:
            if steer := find_steer(home, order):
                return order._replace(steer=steer.name, receipt=Receipt(DELIVERED))
            receipt = journal.cut_short(order._replace(started=False))
    return order._replace(receipt=receipt._replace(reason=error or receipt.reason))


def _close(home: Home, order: Order) -> Order:
    try:
        journal.save_order(home, order)
        try:
            keep_books(home, order)
        except (CockpitError, OSError) as error:
            advice = "; do not send it again" * (order.receipt.state != NOT_SENT)
            reason = f"its records could not be updated ({explained(error)}){advice}"
            order = order._replace(receipt=order.receipt._replace(reason=reason))
            journal.save_order(home, order)
        report.add_order(home, order)
        journal.close_order(home, order.id)
        if order.agent:  # The outbox is the captain's.
            journal.remove_order(home, order.id)
        journal.prune(home)
    except CockpitError, OSError:
        pass  # A full disk must not turn a delivery into an error. The clerk tries again.
    return order
