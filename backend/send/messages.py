"""Carrying text to an agent by the route that its home uses, and the books kept afterwards."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.files import append_line
from backend.home import replies
from backend.home.capabilities import rules_of
from backend.home.meta import read_meta
from backend.home.paths import Home
from backend.home.status import open_decisions, read_status
from backend.home.status_line import Event, format_event
from backend.home.steering import all_steers, last_steer, read_steer, write_steer
from backend.send.doorbell import ring_doorbell
from backend.send.marker import MARK, corr_in, is_command, unmarked, why_not_text
from backend.send.orders import Order
from backend.send.receipt import DELIVERED, NOT_SENT, Receipt
from backend.send.target import INBOX, SCRIPT, Target, find_pane, recipient
from backend.send.typed import pane_turn, ready_agent, type_message
from backend.tmux.runner import Tmux

Journal = Callable[[Order], Order]
"""Stores an order's progress, before the step that it announces."""

_RESOLVED_LINE_CHARS = 220
_CUT = " [truncated]"


def send_message(home: Home, tmux: Tmux, order: Order, journal: Journal) -> Order:
    target = recipient(home, order.recipient)
    order = order._replace(route=target.route(home, order.text))
    if order.keys:
        order = _with_open_keys(home, target, order)
    if order.route == SCRIPT:
        return _through_script(home, tmux, target, order, journal)
    pane = find_pane(home, tmux, target)
    if target.is_secondmate:
        order = _with_corr(home, order)
    wire, harness = target.wire(order.text, order.corr), target.meta.harness

    def begin() -> None:
        nonlocal order
        if order.keys:  # Again, as we may have waited for the pane.
            _with_open_keys(home, target, order)
        if order.new_request:
            journal(order)
            replies.create_reply(home, target.name, order.corr, order.text)
        order = journal(order._replace(started=True))

    if order.route == INBOX:
        order = order._replace(last_steer=last_steer(home, target.name))
        begin()
        steer = write_steer(home, target.name, wire)
        order = journal(order._replace(steer=steer.name, receipt=Receipt(DELIVERED)))
        keep_books(home, order)  # Before the worker is roused, so that its question is closed.
        rung = ring_doorbell(home, tmux, target.name, pane, harness)
        waiting = f"in its inbox, to be announced later: {rung.reason}"
        return order._replace(receipt=Receipt(DELIVERED, waiting * (rung.state == NOT_SENT)))
    command = is_command(order.text, harness)
    receipt = type_message(tmux, pane, harness, wire, command=command, before_typing=begin)
    return order._replace(receipt=receipt)


def keep_books(home: Home, order: Order) -> None:
    """Bring the home's records into line with an order's receipt. Safe to repeat."""
    if order.route == SCRIPT:
        return
    if order.receipt.state == NOT_SENT and order.new_request:
        replies.discard_reply(home, order.corr)
    if not order.receipt.delivered:
        return
    if order.corr:
        replies.confirm_delivery(home, order.corr)
    still_open = _open_questions(home, order.recipient) if order.keys else {}
    at = int(order.at) if order.keys and rules_of(home).stamped else None
    for key in order.keys:
        # One that was asked since the text went is a new question.
        if key in still_open and still_open[key].offset < order.log_size:
            excerpt = order.text.removeprefix(MARK)[: 2 * _RESOLVED_LINE_CHARS]
            line = format_event("resolved", f"answered: {excerpt}", key=key, at=at)
            if len(line) > _RESOLVED_LINE_CHARS:
                line = line[: _RESOLVED_LINE_CHARS - len(_CUT)] + _CUT
            append_line(home.task_file(order.recipient, "status"), line)


def find_steer(home: Home, order: Order) -> Path | None:
    """Return the instruction that an order left in its recipient's steering inbox."""
    body = unmarked(order.text)
    newer = (p for p in all_steers(home, order.recipient) if int(p.stem) > order.last_steer)
    return next((path for path in newer if unmarked(read_steer(path)) == body), None)


def _open_questions(home: Home, task_id: str) -> dict[str, Event]:
    meta, rules = read_meta(home, task_id), rules_of(home)
    events = open_decisions(read_status(home, task_id, rules), meta.kind if meta else "", rules)
    return {event.key: event for event in events if event.key}


def _with_open_keys(home: Home, target: Target, order: Order) -> Order:
    if not target.is_task:
        raise CockpitError("only a task has decisions to resolve; name it by its id")
    questions = _open_questions(home, target.name)
    for key in order.keys:
        if key not in questions:
            raise CockpitError(f"{target.name} has no open question {key}; it may be answered")
        if 0 <= order.asked_at < questions[key].offset:
            raise CockpitError(f"{target.name} has since asked something else under {key}")
    return order._replace(log_size=os.path.getsize(home.task_file(target.name, "status")))


def _with_corr(home: Home, order: Order) -> Order:
    corr = corr_in(order.text)
    record = replies.read_reply(home, corr)
    if record and record.task_id == order.recipient and record.phase in replies.AWAITING_PHASES:
        return order._replace(corr=corr)
    return order._replace(corr=replies.new_corr(), new_request=True)


def _through_script(
    home: Home, tmux: Tmux, target: Target, order: Order, journal: Journal
) -> Order:
    from backend.send import scripts

    program = scripts.required_script(home, "fm-send.sh")
    if reason := why_not_text(order.text, scripts.MAX_ARGUMENT_BYTES):
        raise CockpitError(reason)
    # The script marks a secondmate's text itself, and has no "--" to end its options.
    text = order.text if target.is_secondmate else target.wire(order.text, "")
    if text.startswith("--"):
        if not target.is_secondmate:
            raise CockpitError("this home's script would take text that starts with -- for a flag")
        text = MARK + text
    flags = [word for key in order.keys for word in ("--resolve-key", key)]
    generation = {"FM_SEND_EXPECTED_SPAWN_GEN": target.meta.get("spawn_gen")}
    with ExitStack() as held:
        if target.meta.on_local_tmux:
            pane = find_pane(home, tmux, target)
            held.enter_context(pane_turn(pane))
            if is_command(order.text, target.meta.harness):  # The script types these unseen.
                ready_agent(tmux, pane, target.meta.harness)
        earlier = set(replies.reply_ids(home)) if target.is_secondmate else set()
        last = last_steer(home, target.name) if target.is_task else 0
        order = journal(order._replace(started=True, last_steer=last))
        argv = [str(program), target.name, *flags, text]
        outcome = scripts.run_script(home, tmux, argv, environment=generation)
    order = order._replace(receipt=scripts.send_receipt(outcome))
    with suppress(CockpitError):  # What follows only adds detail to the receipt.
        if target.is_task and (steer := find_steer(home, order)):
            order = order._replace(steer=steer.name)
            if not order.receipt.delivered:
                order = order._replace(receipt=Receipt(DELIVERED, outcome.complaint))
        for corr in set(replies.reply_ids(home)) - earlier if target.is_secondmate else ():
            if (record := replies.read_reply(home, corr)) and record.task_id == target.name:
                order = order._replace(corr=corr)
    return order
