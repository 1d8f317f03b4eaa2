"""Leaving a note in the captain's inbox: one note and one wake, however often it is tried."""

from backend.core.errors import CockpitError
from backend.core.files import explained
from backend.home.capabilities import rules_of, script
from backend.home.inbox import Note, announce_note, read_notes, save_note
from backend.home.paths import Home
from backend.send.orders import Order
from backend.send.receipt import DELIVERED, NOT_SENT, UNCONFIRMED, Receipt
from backend.tmux.runner import Tmux

_SCRIPT = "fm-inbox.sh"
_SAVED_UNANNOUNCED = 3


def leave_note(home: Home, tmux: Tmux, order: Order) -> Order:
    """Save and announce a note. This takes firstmate's locks, so the app submits an order."""
    # Writing the same words again is how a person retries.
    stuck = (n for n in read_notes(home) if n.state == "not announced" and _same_words(n, order))
    request_id = next((note.request_id for note in stuck), "") or order.request_id
    order = order._replace(request_id=request_id)
    if script(home, _SCRIPT, "--request-id"):
        return _through_script(home, tmux, order, ["--request-id", request_id])
    early_script = script(home, _SCRIPT)
    saved = saved_note(home, order) if early_script else None
    if early_script and not saved:
        return _through_script(home, tmux, order, [])
    order = order._replace(note_id=saved.id if saved else save_note(home, order.text, request_id))
    try:
        announce_note(home, rules_of(home), order.note_id)
    except (CockpitError, OSError) as error:
        return order._replace(receipt=_unannounced(explained(error)))
    return order._replace(receipt=Receipt(DELIVERED))


def saved_note(home: Home, order: Order) -> Note | None:
    """Return the note that an order has left, if it got that far."""
    for note in reversed(read_notes(home)):
        unlabelled = not note.request_id and note.at >= order.at - 1 and _same_words(note, order)
        if note.request_id == order.request_id or (unlabelled and order.started):
            return note
    return None


def _same_words(note: Note, order: Order) -> bool:
    return note.body.rstrip("\n") == order.text.rstrip("\n")


def _through_script(home: Home, tmux: Tmux, order: Order, options: list[str]) -> Order:
    from backend.send.scripts import required_script, run_script

    argv = [str(required_script(home, _SCRIPT)), "note", *options, "-"]
    outcome = run_script(home, tmux, argv, order.text)
    saved = saved_note(home, order._replace(started=True))
    order = order._replace(note_id=saved.id if saved else "")
    if outcome.code == 0:
        return order._replace(receipt=Receipt(DELIVERED))
    if saved or outcome.code == _SAVED_UNANNOUNCED:
        return order._replace(receipt=_unannounced(outcome.complaint))
    return order._replace(receipt=Receipt(NOT_SENT, outcome.complaint))


def _unannounced(why: str) -> Receipt:
    return Receipt(UNCONFIRMED, f"saved but not announced: {why}; mend that and send it again")
