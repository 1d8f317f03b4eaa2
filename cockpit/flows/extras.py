"""The opt-in extras: how they stand, asking a side question, and push-to-talk."""

from collections.abc import Iterator

from backend.extras.overview import Extra, extras_overview
from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, Line, indented, span
from cockpit.screens.pager import Pager
from cockpit.wording import ago

_INDENT = 10


async def show(deck: Deck) -> None:
    snapshot, now = deck.snapshot, deck.options.clock()
    assert snapshot

    def lines(width: int) -> Iterator[Line]:
        for extra in extras_overview(snapshot.home):
            yield from ((), *_lines(extra, now, width))
        yield ()

    await deck.app.push_screen(Pager("Extras", lines, width=100, slow=True))


def _lines(extra: Extra, now: float, width: int) -> Iterator[Line]:
    glyph, word, role = ("●", "on", "success") if extra.on else ("○", "off", "muted")
    if extra.failing:
        glyph, word, role = "✗", "failing", "danger"
    yield (
        span(f"{glyph} ", role),
        span(f"{extra.name:{_INDENT - 2}}", "text", BOLD),
        span(word, role),
    )
    for text, at, colour in (
        ("" if extra.on else f"To turn it on: {extra.how}", None, "muted"),
        (extra.activity, extra.activity_at, "text"),
        (extra.error and f"last error: {extra.error}", extra.error_at, "danger"),
        *((record, None, "muted") for record in extra.records),
    ):
        if text:
            yield from indented(f"{text} ({ago(at, now)})" if at else text, width, _INDENT, colour)
