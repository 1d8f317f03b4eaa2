"""Starting and stopping direct typing."""

from cockpit.deck import Deck


async def start(deck: Deck) -> None:
    situation = deck.situation
    if pane := situation.endpoint.pane:
        deck.direct.start(situation.agent, pane, situation.recipient)
    else:
        from cockpit.flows.picking import pick

        await pick(deck)


def stop(deck: Deck) -> None:
    deck.direct.stop()
