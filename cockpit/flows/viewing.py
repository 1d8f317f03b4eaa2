"""Looking around a pane. None of it reaches the agent."""

from backend.core.text import counted
from cockpit.deck import Deck
from cockpit.pane.view import MAX_HISTORY_ROWS
from cockpit.panels import fleet
from cockpit.situation import Situation


def zoom(deck: Deck) -> None:
    deck.zoomed = not deck.zoomed


def page_up(deck: Deck) -> None:
    deck.pane.scroll_rows(deck.pane.viewport.page_rows(-1))


def page_down(deck: Deck) -> None:
    deck.pane.scroll_rows(deck.pane.viewport.page_rows(1))


def row_up(deck: Deck) -> None:
    deck.pane.scroll_rows(-1)


def row_down(deck: Deck) -> None:
    deck.pane.scroll_rows(1)


def oldest(deck: Deck) -> None:
    deck.pane.scroll_rows(-2 * MAX_HISTORY_ROWS)


def follow(deck: Deck) -> None:
    deck.pane.follow()


def pan_right(deck: Deck) -> None:
    _pan(deck, 1)


def pan_left(deck: Deck) -> None:
    _pan(deck, -1)


def _pan(deck: Deck, direction: int) -> None:
    view, width = deck.pane.viewport, deck.pane.inner_size.width
    hidden = view.live.width - width if view.live else 0
    if hidden > 0:
        view.pan = max(0, min((view.pan or 0) + direction * (width // 2), hidden))


def wrap(deck: Deck) -> None:
    view = deck.pane.viewport
    view.pan = 0 if view.pan is None else None


def copy(deck: Deck) -> None:
    view = deck.pane.viewport
    if view.page and view.shown:
        end = (view.shown[-1].row, view.page.frame.width)
        text = view.page.text_between((view.rows_above, 0), end).rstrip("\n")
        deck.copy(text, counted(text.count("\n") + 1, "row"))


def unfold(deck: Deck) -> None:
    deck.pane.viewport.unfolded ^= True


async def export(deck: Deck) -> None:
    from backend.fleet.export import export_pane
    from cockpit.flows.logging import save_as

    pane, tmux = deck.situation.endpoint.pane, deck.options.tmux
    assert pane
    await save_as(deck, f"{deck.situation.agent} pane", lambda name: export_pane(tmux, pane, name))


async def wall(deck: Deck) -> None:
    from cockpit.screens.wall import Wall

    def situations() -> list[Situation]:
        here = deck.situation
        return [here._replace(item=i, agent=i.agent) for i in deck.selection.items[fleet.PANEL]]

    def go(agent: str | None) -> None:
        if agent and deck.selection.choose(fleet.PANEL, agent):
            deck.show()

    options = deck.options
    await deck.app.push_screen(
        Wall(options.tmux, situations, options.clock, deck.situation.agent), go
    )
