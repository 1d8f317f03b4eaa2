"""What the captain can ask for. An order is a value: nothing happens until it is submitted."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from backend.core.errors import CockpitError, UsageError
from backend.fleet.snapshot import FIRST_MATE
from backend.home.backlog_row import Row
from backend.home.status_line import KEY, REPLY_KEY_PREFIX, Event
from backend.send.marker import MAX_MESSAGE_BYTES, why_not_text, with_newlines
from backend.send.receipt import SENDING, Receipt
from backend.tmux.input import is_key_name

MESSAGE, KEYPRESS, NOTE, MERGE, AWAY, QUIET = "message", "key", "note", "merge", "away", "quiet"
INTERRUPT, RELAUNCH = "interrupt", "relaunch"
ANSWER_HOLD, RELEASE_HOLD, DEFER_HOLD = "answer-hold", "release-hold", "defer-hold"
HOLD_KINDS = (ANSWER_HOLD, RELEASE_HOLD, DEFER_HOLD)
SPOKEN_KINDS = (MESSAGE, MERGE, AWAY, QUIET)
"""Those that reach an agent as text."""

MAX_DECISION_BYTES = 8 << 10


class Order(NamedTuple):
    kind: str
    recipient: str
    """A task's id, a held row's id, ``FIRST_MATE`` or an explicit ``session:window``."""
    text: str = ""
    keys: tuple[str, ...] = ()
    """The decisions that it answers."""
    asked_at: int = -1
    """Where in the log the question stood. A later one with the same key is not answered."""
    until: str = ""
    request_id: str = ""
    """Makes a note safe to repeat."""
    agent: str = ""
    """Who gave the order, if not the captain."""
    # The rest is filled in by the outbox.
    id: str = ""
    at: float = 0
    replaces: str = ""
    """The kept order that this one sends again."""
    receipt: Receipt = Receipt(SENDING)
    route: str = ""
    started: bool = False
    """From here on, something may have reached the recipient."""
    corr: str = ""
    new_request: bool = False
    log_size: int = 0
    last_steer: int = 0
    steer: str = ""
    note_id: str = ""

    def as_asked(self) -> Order:
        """Return the order without what the outbox filled in."""
        filled = self._fields[self._fields.index("id") :]
        return self._replace(**{name: self._field_defaults[name] for name in filled})


def message(recipient: str, text: str, resolve_keys: Iterable[str] = ()) -> Order:
    keys = tuple(resolve_keys)
    for key in keys:
        if not KEY.fullmatch(key) or keys.count(key) > 1:
            raise CockpitError(f"{key!r} is not a valid decision key, or is given twice")
        if key.startswith(REPLY_KEY_PREFIX):
            raise CockpitError(f"{key} closes when the secondmate replies; send without that key")
    return Order(MESSAGE, recipient, _checked(text), keys)


def answer(task_id: str, question: Event, text: str) -> Order:
    """Answer the very question that the captain was shown. One with no valid key stays open."""
    if not (question.key and question.moves_its_key):
        return message(task_id, text)
    return message(task_id, text, [question.key])._replace(asked_at=question.offset)


def keypress(recipient: str, name: str) -> Order:
    if not is_key_name(name):
        raise UsageError(f"{name!r} is not a key name; try Enter, Escape or C-c")
    return Order(KEYPRESS, recipient, name)


def note(text: str, request_id: str = "") -> Order:
    return Order(NOTE, FIRST_MATE, _checked(text), request_id=request_id)


def merge_request(task_id: str, pull_request: str, head: str) -> Order:
    """Ask the first mate to merge a PR, or with none the task's branch, at exactly ``head``."""
    # These go out as the captain's own words, so a worker must not be able to add any.
    if pull_request and not re.fullmatch(r"https?://[\w.:/~%+-]+", pull_request, re.ASCII):
        raise CockpitError(f"{task_id}'s pull request is not a plain URL")
    if not re.fullmatch(r"[0-9a-f]{7,64}", head):
        raise CockpitError(f"{task_id}'s head commit is not known, so there is nothing to approve")
    text = (
        f"Please merge {pull_request or 'the branch'} (task {task_id}) at head commit {head}. "
        "If its head is any other commit, do not merge; tell me."
    )
    return Order(MERGE, FIRST_MATE, _checked(text))


def away() -> Order:
    return Order(AWAY, FIRST_MATE, "/afk")


def quiet() -> Order:
    return Order(QUIET, FIRST_MATE, "/quiet")


def interrupt(task_id: str) -> Order:
    return Order(INTERRUPT, task_id)


def relaunch(task_id: str, why: str = "") -> Order:
    why = why.strip() or "Relaunched by the captain. Carry on from the state of the worktree."
    return Order(RELAUNCH, task_id, _checked(why, MAX_DECISION_BYTES))


def answer_hold(row_id: str, text: str) -> Order:
    """Answer a held question, which completes its row. Held work takes ``release_hold``."""
    return Order(ANSWER_HOLD, row_id, _checked(text, MAX_DECISION_BYTES))


def release_hold(row_id: str, text: str = "") -> Order:
    return Order(RELEASE_HOLD, row_id, _checked(text.strip() or "Go ahead.", MAX_DECISION_BYTES))


def defer_hold(row_id: str, until: str, reason: str) -> Order:
    from datetime import date

    try:
        day = date.fromisoformat(until.strip()).isoformat()
    except ValueError:
        raise UsageError(f"{until!r} is not a date; write it as YYYY-MM-DD") from None
    # The reason is stored inside brackets on the row's one line.
    flat = " ".join(reason.replace("(", "[").replace(")", "]").split())
    return Order(DEFER_HOLD, row_id, _checked(flat, MAX_DECISION_BYTES), until=day)


def why_not_settled(backlog: Iterable[Row], kind: str, row_id: str) -> str:
    """Return why the backlog rules out an order of one of the ``HOLD_KINDS``, or empty."""
    row = next((row for row in backlog if row.id == row_id and row.state != "done"), None)
    if row is None or row.hold_kind != "captain":
        return f"{row_id} is not held for you"
    if kind == ANSWER_HOLD and (row.kind in ("ship", "scout") or row.state == "in_flight"):
        return f"{row_id} is held work, which an answer would mark as done; release it instead"
    return ""


def _checked(text: str, limit: int = MAX_MESSAGE_BYTES) -> str:
    text = with_newlines(text)
    if reason := why_not_text(text, limit):
        raise CockpitError(f"not sent: {reason}")
    return text
