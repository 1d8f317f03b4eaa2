"""Answering a worker's question, and settling what is held for the captain."""

from collections.abc import Callable
from datetime import date, timedelta

from backend.fleet.snapshot import Need, Snapshot, Task
from backend.home.backlog_row import Row
from backend.home.status_line import Event
from backend.send import orders
from backend.send.orders import Order
from backend.send.plan import why_unavailable
from cockpit.compose.form import Form, Preview
from cockpit.deck import Deck
from cockpit.flows import speaking
from cockpit.wording import ago, days_ahead

_EARLIER_NOTES = 3


async def answer(deck: Deck) -> None:
    snapshot, need = deck.snapshot, deck.situation.question
    assert snapshot and need
    if need.kind == "hold":
        held_work = orders.why_not_settled(snapshot.backlog, orders.ANSWER_HOLD, need.task)
        await (release(deck) if held_work else _answer_hold(deck))
    elif task := snapshot.tasks.get(need.task):
        await deck.write(_answer_form(deck, snapshot, task, need))


def _answer_form(deck: Deck, snapshot: Snapshot, task: Task, need: Need) -> Form:
    question, why_gone = _event(task, need), speaking.once_gone(deck, task.id)

    def why_cancelled(latest: Snapshot) -> str:
        if gone := why_gone(latest):
            return gone
        now = _event(latest.tasks[task.id], need)
        closed = question and (now is None or now.offset != question.offset)
        return "the question was closed meanwhile, so it is not answered twice" if closed else ""

    def preview(latest: Snapshot, text: str) -> Preview:
        shown = speaking.message_preview(latest, [task.id], text)
        closes = f"closes [{need.key}] on delivery" if question else shown.route
        return shown._replace(route=closes)

    def submit(text: str) -> None:
        order = orders.answer(task.id, question, text) if question else None
        deck.post.send(order or orders.message(task.id, text))

    titles = [row.title for row in snapshot.backlog if row.id == task.id]
    earlier = [
        entry.text
        for entry in snapshot.timeline[-500:]
        if entry.task == task.id and not entry.operational and need.summary not in entry.text
    ]
    when = f"  ({ago(need.since, deck.options.clock())})" if need.since else ""
    context = [(text, "muted") for text in (*titles[:1], *earlier[-_EARLIER_NOTES:])]
    return Form(
        f"{task.id} answer {need.key} {need.summary[:200]}",  # So it never opens another answer.
        preview,
        submit,
        "answer",
        "your answer",
        (*context, (need.summary + when, "attention")),
        why_cancelled=why_cancelled,
    )


def _event(task: Task, need: Need) -> Event | None:
    return next((event for event in task.decisions if need.key and event.key == need.key), None)


async def _answer_hold(deck: Deck) -> None:
    row = _held_row(deck)
    form = _hold_form(deck, orders.ANSWER_HOLD, lambda text: orders.answer_hold(row.id, text))
    await deck.write(form._replace(placeholder="your answer; it completes this row"))


async def release(deck: Deck) -> None:
    row = _held_row(deck)
    form = _hold_form(deck, orders.RELEASE_HOLD, lambda text: orders.release_hold(row.id, text))
    placeholder = "a word for the first mate, if any; the work may then go on"
    await deck.write(form._replace(placeholder=placeholder, optional=True))


async def put_off(deck: Deck) -> None:
    row, today = _held_row(deck), date.fromtimestamp(deck.options.clock())

    def order(text: str) -> Order:
        days = days_ahead(text, today)
        day = text if days is None else (today + timedelta(days)).isoformat()
        return orders.defer_hold(row.id, day, row.hold_reason)

    form = _hold_form(deck, orders.DEFER_HOLD, order)
    await deck.write(
        form._replace(placeholder="until when? tomorrow, friday, 3d, 2w or YYYY-MM-DD")
    )


def _hold_form(deck: Deck, kind: str, order: Callable[[str], Order]) -> Form:
    row = _held_row(deck)
    verb = {orders.ANSWER_HOLD: "answer", orders.RELEASE_HOLD: "release"}.get(kind, "put off")
    preview = Preview(f"{verb.upper()} → hold on {row.id}", "attention", "through the backlog")
    context = [(row.title, "text"), *((line, "muted") for line in row.body_lines[:4])]
    return Form(
        f"{row.id} {kind} {row.hold_reason[:200]}",
        lambda *_: preview,
        lambda text: deck.post.send(order(text)),
        verb,
        context=(*context, (row.hold_reason, "attention")),
        why_cancelled=lambda snapshot: why_unavailable(snapshot, kind, row.id),
    )


def _held_row(deck: Deck) -> Row:
    snapshot, need = deck.snapshot, deck.situation.need("hold")
    assert snapshot and need
    return next(row for row in snapshot.backlog if row.id == need.task and row.state != "done")
