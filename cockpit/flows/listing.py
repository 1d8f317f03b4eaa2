"""Lists that are one key away: everything sent, and the checks and events."""

from collections.abc import Iterator

from backend.send.progress import why_notes_wait
from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, Line, indented, paragraphs, quoted, span, spread
from cockpit.panels.sent import all_sent
from cockpit.screens.pager import Pager
from cockpit.wording import RECEIPTS, ago, short_path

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
    from backend.watch.listing import list_checks, list_results, list_sources

    assert deck.snapshot
    home, now = deck.snapshot.home, deck.options.clock()

    def lines(width: int) -> Iterator[Line]:
        sections = {
            "Checks": [
                (c.id, c.trouble or short_path(c.path), "danger" if c.trouble else "muted")
                for c in list_checks(home)
            ],
            "Event sources": [
                (s.name, s.command or s.adapter, "muted") for s in list_sources(home)
            ],
            "Results not yet handled": [
                (f"{r.source} {r.number}", ago(r.at, now) if r.at else "", "attention")
                for r in list_results(home)
            ],
        }
        for title, rows in sections.items():
            yield from ((), (span(title, "text", BOLD), span(f" {len(rows)}", "muted")))
            for name, about, role in rows:
                yield (span("  "), quoted(name))
                yield from indented(about, width, 4, role)
        yield ()

    await deck.app.push_screen(Pager("Checks and events", lines, width=84, slow=True))
