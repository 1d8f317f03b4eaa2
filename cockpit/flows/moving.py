"""Moving the selection."""

from backend.fleet.snapshot import FIRST_MATE
from cockpit.deck import Deck
from cockpit.panels import fleet, needs


def down(deck: Deck) -> None:
    deck.selection.move(1)


def up(deck: Deck) -> None:
    deck.selection.move(-1)


def next_panel(deck: Deck) -> None:
    deck.selection.next_panel(1)


def previous_panel(deck: Deck) -> None:
    deck.selection.next_panel(-1)


def first_mate(deck: Deck) -> None:
    """The real one, however deep in secondmates' fleets we are."""
    top, *nested = deck.app.screen_stack
    assert isinstance(top, Deck)
    top.selection.choose(fleet.PANEL, FIRST_MATE)
    top.selection.chosen.clear()
    for _ in nested:
        deck.app.pop_screen()


def next_need(deck: Deck) -> None:
    selection = deck.selection
    if items := selection.items[needs.PANEL]:
        on_one = selection.panel is needs.PANEL and selection.item
        selection.choose(needs.PANEL, items[(selection.index + 1) % len(items) if on_one else 0].id)


def back(deck: Deck) -> None:
    if deck.pane.viewport.held:
        deck.pane.follow()
    elif deck.zoomed:
        deck.zoomed = False
    elif deck.selection.chosen:
        deck.selection.chosen.clear()
    elif deck.lookout.news:
        deck.lookout.dismiss_news()
    elif deck.lead:
        deck.app.pop_screen()
    else:
        deck.selection.choose(fleet.PANEL, deck.selection.agent or FIRST_MATE)


def quit_app(deck: Deck) -> None:
    deck.app.exit()
