"""The log: opening it, and saving it or a pane's history to a file."""

import time
from collections.abc import Callable
from pathlib import Path

from backend.fleet.export import export_log
from cockpit.background import in_background
from cockpit.compose.form import prompt
from cockpit.deck import Deck
from cockpit.screens.log import LogScreen
from cockpit.wording import short_path


async def open_log(deck: Deck) -> None:
    snapshot, task = deck.snapshot, deck.situation.task
    assert snapshot

    async def export(about: str | None) -> None:
        entries = deck.log_panel.entries
        if about is not None and deck.options.read_only:
            deck.warn("The cockpit is read-only.")
        elif about is not None:
            await save_as(
                deck,
                f"{about or 'fleet'} log",
                lambda name: export_log(snapshot.home, name, about or None, entries),
            )

    screen = LogScreen(
        snapshot.home,
        lambda: deck.log_panel.entries,
        task.id if task else "",
        deck.options.clock,
        calm=snapshot.calm,
    )
    await deck.app.push_screen(screen, export)


def toggle_panel(deck: Deck) -> None:
    deck.log_panel.wanted = not deck.log_panel.display


async def save_as(deck: Deck, what: str, write: Callable[[str], Path]) -> None:
    # Not the working directory, which is often the home: nothing of ours belongs there.
    stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(deck.options.clock()))
    usual = f"~/{what.replace(' ', '-')}-{stamp}.txt"

    def submit(name: str) -> None:
        in_background(
            deck,
            lambda: write(name.strip() or usual),
            lambda path: deck.footer.flash(f"Saved to {short_path(path)}", "success"),
        )

    await deck.write(prompt(f"SAVE the {what}", "save", usual, submit)._replace(optional=True))
