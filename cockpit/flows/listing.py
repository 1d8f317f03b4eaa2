"""Lists that are one key away: everything sent, and the checks and events."""

from collections.abc import Iterator

from backend.send.progress import why_notes_wait
from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, Line, indented, paragraphs, quoted, span, spread
from cockpit.panels.sent import all_sent
from cockpit.screens.pager import Pager
from cockpit.wording import RECEIPTS, ago

_CHARS_SHOWN = 4000


async def sent(deck: Deck) -> None:
    snapshot, now = deck.snapshot, deck.options.clock()
    assert snapshot
    everything = all_sent(snapshot, deck.orders)

    def lines(width: int) -> Iterator[Line]:
        if waiting := why_notes_wait(snapshot):
            yield from (*paragraphs(f"! {waiting}", width, "attention"), ())
        for each in everything:
            glyph, word, role = RECEIPTS[each.state]
            name = (span(f"{glyph} ", role, BOLD), quoted(each.to, "text", BOLD))
            yield spread(name, (span(word, role), span(f"  {ago(each.at, now)}", "muted")), width)
            yield from indented(each.text[:_CHARS_SHOWN], width, 2)
            if each.detail not in ("", waiting):
                yield from indented(f"← {each.detail[:_CHARS_SHOWN]}", width, 2, role)
            yield ()
        if not everything:
            yield (span("Nothing has been sent yet.", "muted"),)

    await deck.app.push_screen(Pager("Notes and messages", lines, width=100))


async def checks(deck: Deck) -> None:
    snapshot = deck.snapshot
    assert snapshot
    sections = {
        "Checks": snapshot.checks,
        "Event sources": snapshot.event_sources,
        "Results that nobody has handled": snapshot.unhandled_events,
    }

    def lines(width: int) -> Iterator[Line]:
        for title, names in sections.items():
            yield (span(title, "text", BOLD), span(f" {len(names)}", "muted"))
            yield from ((span("  "), quoted(name)) for name in names)

    await deck.app.push_screen(Pager("Checks and events", lines, width=84))
