"""Starting and stopping direct typing."""

from cockpit.deck import Deck
from cockpit.wording import who


async def start(deck: Deck) -> None:
    situation = deck.situation
    if pane := situation.endpoint.pane:
        deck.direct.start(situation.agent, pane, who(situation.snapshot, situation.agent))
    else:
        from cockpit.flows.picking import pick

        await pick(deck)


def stop(deck: Deck) -> None:
    deck.direct.stop()
