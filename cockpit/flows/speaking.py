"""Messages and notes: the forms, and what is done with one that could not go."""

from collections.abc import Callable, Sequence

from backend.fleet.snapshot import FIRST_MATE, Snapshot
from backend.send import orders
from backend.send.marker import why_not_text
from backend.send.plan import plan, why_unavailable
from backend.send.progress import why_notes_wait
from cockpit.compose.form import Form, Preview
from cockpit.deck import Deck
from cockpit.panels.sent import Sent


async def message(deck: Deck) -> None:
    recipients = deck.situation.addressees

    def submit(text: str) -> None:
        deck.post.send(*(orders.message(recipient, text) for recipient in recipients))
        deck.selection.chosen.clear()

    await deck.write(
        Form(
            " ".join(recipients),
            lambda snapshot, text: message_preview(snapshot, recipients, text),
            submit,
            placeholder="your message",
            why_cancelled=once_gone(deck, *recipients),
        )
    )


def message_preview(snapshot: Snapshot, recipients: Sequence[str], text: str) -> Preview:
    plans = [plan(snapshot, recipient, text) for recipient in recipients]
    warnings: dict[str, str] = {}
    refusal = ""
    for each in plans:
        who = f"{each.recipient}: " * (len(plans) > 1)
        warnings |= {warning: who + warning for warning in each.warnings if warning not in warnings}
        if unreachable := why_unavailable(snapshot, orders.MESSAGE, each.recipient):
            warnings[each.recipient] = f"{who}{unreachable}; the message would be kept, unsent"
        elif text.strip():
            refusal = refusal or each.refusal
    if FIRST_MATE in recipients:
        label, role = "YOUR WORDS", "first_mate"
    elif all(each.marked for each in plans):
        label, role = "MARKED", "marked"
    else:
        label, role = (
            "PARTLY MARKED" if any(each.marked for each in plans) else "UNMARKED",
            "worker",
        )
    names = ", ".join(recipients)
    count = f"{len(plans)} agents: " * (len(plans) > 1)
    route = ", ".join(dict.fromkeys(each.route_words for each in plans))
    wire = "  |  ".join(dict.fromkeys(each.wire[:1000] for each in plans))
    return Preview(f"{label} → {count}{names}", role, route, wire, (*warnings.values(),), refusal)


def once_gone(deck: Deck, *agents: str) -> Callable[[Snapshot], str]:
    """Return a check that says why these are no longer the agents that they are now."""
    assert deck.snapshot
    before = {agent: deck.snapshot.endpoint(agent) for agent in agents}

    def check(snapshot: Snapshot) -> str:
        for agent, was in before.items():
            if (now := snapshot.endpoint(agent)) is None:
                return f"{agent} is no longer in the fleet"
            if was and was.pane and now.pane and now.pane != was.pane:
                return f"{agent} has been replaced by a new agent"
        return ""

    return check


def choose(deck: Deck) -> None:
    deck.selection.chosen ^= {deck.situation.agent}


async def note(deck: Deck) -> None:
    label = f"NOTE → {deck.situation.lead_name}'s inbox"

    def preview(snapshot: Snapshot, text: str) -> Preview:
        warnings = tuple(filter(None, [why_notes_wait(snapshot)]))
        refusal = why_not_text(text) if text.strip() else ""
        return Preview(label, "accent", "no key goes to any pane", "", warnings, refusal)

    await deck.write(
        Form(
            "a note",
            preview,
            lambda text: deck.post.send(orders.note(text)),
            "save",
            "something for later; it interrupts nobody",
        )
    )


def send_again(deck: Deck) -> None:
    order_id = _selected(deck).id
    deck.post.give(lambda outbox: outbox.send_again(order_id))


def discard(deck: Deck) -> None:
    sent = _selected(deck)
    deck.post.retire_draft("discarded", sent.text)
    deck.post.give(lambda outbox: outbox.discard(sent.id))
    deck.footer.flash("Discarded. Its text is still in the composer's history.")


def _selected(deck: Deck) -> Sent:
    sent = deck.situation.value
    assert isinstance(sent, Sent)
    return sent
