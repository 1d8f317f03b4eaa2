"""Taking an action: its flow is run, or the captain is told why not."""

from __future__ import annotations

import importlib
import inspect
from typing import TYPE_CHECKING

from backend.core.errors import CockpitError
from cockpit.actions import Action
from cockpit.background import Failed
from cockpit.compose.form import refused

if TYPE_CHECKING:
    from cockpit.deck import Deck


async def take(deck: Deck, action: Action) -> None:
    deck.footer.clear_flash()
    reason = action.unavailable(deck.situation)
    if not reason:
        await _run(deck, action.flow)
    elif not (action.takes_text and deck.snapshot):
        deck.warn(reason)
    elif action.id == "type":
        deck.direct.swallow(reason)
    else:
        await deck.write(refused(reason))
    deck.show()


async def _run(deck: Deck, flow: str) -> None:
    module, _, function = flow.partition(".")
    try:
        result = getattr(importlib.import_module(f"cockpit.flows.{module}"), function)(deck)
        if inspect.isawaitable(result):
            await result
    except (CockpitError, OSError) as error:
        deck.post_message(Failed(error))
