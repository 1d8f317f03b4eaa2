"""Calm and the theme, switched live."""

from typing import Protocol, cast

from backend.core.errors import CockpitError
from backend.core.files import read_text
from backend.core.settings import save_setting
from backend.home.calm import calm_path, parse_calm, write_calm
from cockpit.background import Failed, in_background
from cockpit.deck import Deck
from cockpit.paint.canvas import HasPainter
from cockpit.paint.lines import quoted
from cockpit.screens.picker import Choice, Picker
from themes import Theme, load_theme, theme_files


class Themed(HasPainter, Protocol):
    def use_theme(self, theme: Theme, *, for_good: bool = True) -> None: ...


def calm(deck: Deck) -> None:
    source = deck.source
    assert source
    # Read afresh, so that two quick presses undo each other.
    write_calm(source.home, not parse_calm(read_text(calm_path(source.home)) or ""))


async def choose_theme(deck: Deck) -> None:
    app = cast(Themed, deck.app)
    before = app.painter.theme
    found = {name: _loaded(name) for name in theme_files()}

    def preview(name: str) -> None:
        theme = found[name]
        app.use_theme(theme if isinstance(theme, Theme) else before, for_good=False)

    def keep(name: str | None) -> None:
        theme = found[name] if name else before
        app.use_theme(theme if isinstance(theme, Theme) else before)
        if name and isinstance(error := found[name], CockpitError):
            deck.post_message(Failed(error))
        elif name and not deck.options.read_only:
            in_background(deck, lambda: save_setting("theme", name))

    choices = [
        Choice(
            name,
            name,
            (quoted(name),),
            () if isinstance(theme, Theme) else (quoted("broken", "danger"),),
        )
        for name, theme in found.items()
    ]
    start = list(found).index(before.name) if before.name in found else 0
    await deck.app.push_screen(
        Picker("Theme", choices, start=start, width=44, preview=preview), keep
    )


def _loaded(name: str) -> Theme | CockpitError:
    try:
        return load_theme(name)
    except CockpitError as error:
        return error
