"""Orders that take one key and a yes: merge, interrupt, relaunch, away and quiet."""

from collections.abc import Callable, Sequence

from backend.fleet.snapshot import Snapshot
from backend.send import orders
from backend.send.orders import Order
from backend.send.progress import head_commit
from cockpit.availability import is_ready
from cockpit.background import off_loop
from cockpit.deck import Deck
from cockpit.flows.speaking import message_preview, once_gone
from cockpit.screens.confirm import Confirm
from cockpit.wording import latest_note


async def confirm(
    deck: Deck,
    title: str,
    facts: Sequence[tuple[str, str]],
    verb: str,
    then: Callable[[], object],
    why_cancelled: Callable[[Snapshot], str],
    role: str = "attention",
) -> None:
    dialog = Confirm(
        title, facts, verb, lambda: why_cancelled(deck.snapshot) if deck.snapshot else "", role=role
    )

    def answered(agreed: bool | None) -> None:
        if agreed:
            then()

    await deck.app.push_screen(dialog, answered)


async def merge(deck: Deck) -> None:
    snapshot, task = deck.snapshot, deck.situation.task
    assert snapshot and task
    # After a look at the diff, it is that commit which the captain approves.
    current = await off_loop(lambda: head_commit(task))
    seen = deck.heads_seen.get(task.id, current)
    order = orders.merge_request(task.id, task.pr_url, current)
    facts = [(task.pr_url or f"The branch of {task.id}", "text"), (f"at {current}", "accent")]
    if seen != current:
        facts.append((f"Its head has moved since you read the diff at {seen[:10]}.", "danger"))
    facts += [("", "text"), ("The first mate is asked to merge that commit and no other.", "muted")]
    warnings = message_preview(snapshot, [order.recipient], order.text).warnings
    facts += [(f"! {warning}", "attention") for warning in warnings]
    why_gone = once_gone(deck, task.id)

    def why_cancelled(latest: Snapshot) -> str:
        now = latest.tasks.get(task.id)
        if now and (not is_ready(latest, task.id) or now.pr_url != task.pr_url):
            return f"{task.id} is no longer ready: {latest_note(now)}"
        return why_gone(latest)

    title, verb = f"Merge {task.id}?", "ask for the merge"
    await confirm(deck, title, facts, verb, lambda: deck.post.send(order), why_cancelled)


async def interrupt(deck: Deck) -> None:
    task = deck.situation.task
    assert task
    facts = [("It stops what it is doing, and waits.", "text"), (latest_note(task), "muted")]
    order = orders.interrupt(task.id)
    await _order(deck, f"Interrupt {task.id}?", facts, "interrupt", order, task.id)


async def relaunch(deck: Deck) -> None:
    name = deck.situation.agent
    facts = [
        ("Its agent is ended, and a new one starts in the same worktree.", "text"),
        ("Files and commits stay. The conversation does not.", "muted"),
    ]
    await _order(deck, f"Relaunch {name}?", facts, "relaunch", orders.relaunch(name), name)


def away(deck: Deck) -> None:
    deck.post.send(orders.away())
    deck.footer.flash("Typing /afk to the first mate. Any other text to it ends away mode.")


def quiet(deck: Deck) -> None:
    deck.post.send(orders.quiet())
    deck.footer.flash("Typing /quiet to the first mate.")


async def _order(
    deck: Deck, title: str, facts: Sequence[tuple[str, str]], verb: str, order: Order, task_id: str
) -> None:
    await confirm(deck, title, facts, verb, lambda: deck.post.send(order), once_gone(deck, task_id))
