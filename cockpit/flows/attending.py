"""Snoozing, and catching up."""

from collections.abc import Iterator

from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, Line, indented, quoted, span
from cockpit.screens.pager import Pager
from cockpit.wording import ago, recap_parts


def snooze(deck: Deck) -> None:
    needs = deck.situation.needs
    for need in needs:
        deck.lookout.attention.snooze(need)
    _changed(deck)
    deck.footer.flash(f"{needs[0].task} is snoozed until it changes.")


def unsnooze(deck: Deck) -> None:
    assert deck.snapshot
    for need in deck.snapshot.needs:
        deck.lookout.attention.unsnooze(need)
    _changed(deck)


def _changed(deck: Deck) -> None:
    deck.update()
    deck.lookout.retitle()


async def catch_up(deck: Deck) -> None:
    recap = deck.lookout.recap
    if not recap or recap.left is None:
        deck.footer.flash("Nothing finished, failed or asked while you were away.")
        return

    def lines(width: int) -> Iterator[Line]:
        for word, role, entries in recap_parts(recap):
            yield from (
                (),
                (span(word.capitalize(), role, BOLD), span(f" {len(entries)}", "muted")),
            )
            for entry in entries:
                yield (span("  "), quoted(entry.task, "text", BOLD))
                yield from indented(entry.text[:1000], width, 4)
        yield ()

    deck.lookout.dismiss_news()
    title = f"Since you left, {ago(recap.left, deck.options.clock())}"
    await deck.app.push_screen(Pager(title, lines, width=84))
