"""Handing over to real tmux, and coming back."""

from backend.core.errors import TmuxError
from backend.tmux.handover import attach, switch_client
from backend.tmux.panes import own_pane_id
from cockpit.background import in_background
from cockpit.deck import Deck
from cockpit.terminal.driver import terminal_lent


def open_tmux(deck: Deck) -> None:
    tmux, pane = deck.options.tmux, deck.situation.endpoint.pane
    assert pane

    def say_way_back(keys: str) -> None:
        deck.footer.flash(f"Switched to tmux. {keys} comes back here.")

    def hand_over(_: str) -> None:
        deck.pane.feed.show(None)
        try:
            with terminal_lent(deck.app):
                attach(tmux, pane)
        except TmuxError as error:
            deck.warn(str(error))
        deck.show()

    if own := own_pane_id(tmux):
        in_background(deck, lambda: switch_client(tmux, own, pane), say_way_back)
    else:
        # Asked first, so that a stuck server is reported and does not take the terminal.
        in_background(deck, lambda: pane.run(tmux, ""), hand_over)
