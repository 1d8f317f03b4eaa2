"""The opt-in extras: how they stand, asking a side question, and push-to-talk."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from backend.extras.overview import Extra, extras_overview
from backend.home.paths import Home
from cockpit.compose.form import prompt, refused
from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, Line, indented, paragraphs, span
from cockpit.screens.pager import Pager
from cockpit.wording import ago

if TYPE_CHECKING:
    from backend.extras.voice.talk import Voice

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
    how = extra.how.replace(f" {Path.home()}/", " ~/")
    for text, at, colour in (
        ("" if extra.on else f"To turn it on: {how}", None, "muted"),
        (extra.activity, extra.activity_at, "text"),
        (extra.error and f"last error: {extra.error}", extra.error_at, "danger"),
        *((record, None, "muted") for record in extra.records),
    ):
        if text:
            yield from indented(f"{text} ({ago(at, now)})" if at else text, width, _INDENT, colour)


async def ask(deck: Deck) -> None:
    from backend.extras.tables import ask_settings, how_to_enable_ask

    assert deck.snapshot
    home = deck.snapshot.home

    def submit(question: str) -> None:
        from backend.extras.ask import ask as answer_to

        answer = cache(lambda: f"{question.strip()}\n\n{answer_to(home, question)}")
        pager = Pager("Side question", lambda w: paragraphs(answer(), w), width=100, slow=True)
        deck.app.push_screen(pager)

    form = prompt("ASK aside", "ask", "the first mate does not hear this", submit)
    await deck.write(form if ask_settings().on else refused(f"ask is off: {how_to_enable_ask()}"))


async def voice(deck: Deck) -> None:
    from cockpit.screens.voice import VoiceScreen

    assert deck.snapshot
    await deck.app.push_screen(VoiceScreen(_voice_of(deck.snapshot.home)))


@cache
def _voice_of(home: Home) -> Voice:
    """One for the life of the app, so that the models stay warm."""
    from backend.extras.voice.talk import voice_for

    return voice_for(home)
