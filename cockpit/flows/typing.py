"""Starting and stopping direct typing."""

from cockpit.deck import Deck


async def start(deck: Deck) -> None:
    situation = deck.situation
    if situation.endpoint.pane:
        deck.direct.start(situation)
    else:
        from cockpit.flows.picking import pick

        await pick(deck)


def stop(deck: Deck) -> None:
    deck.direct.stop()
