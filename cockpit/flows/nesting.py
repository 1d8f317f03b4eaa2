"""Opening a secondmate's own fleet in place."""

import os
from pathlib import Path

from backend.core.errors import NoHome
from backend.home.paths import home_at
from cockpit.deck import Deck
from cockpit.source import FleetSource


async def open_fleet(deck: Deck) -> None:
    task = deck.situation.task
    assert task
    home = home_at(Path(task.meta.get("home")))
    if not os.path.isdir(home.root):
        raise NoHome(f"{task.id}'s home, {home.root}, is not there")
    inner = Deck(deck.options, FleetSource(home, deck.options.tmux), outer=deck)
    await deck.app.push_screen(inner)
