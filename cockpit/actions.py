"""Every action, once. Keys, footer, help, palette and the key list in the docs all come from here."""

from collections.abc import Callable
from typing import NamedTuple

from cockpit import availability as needs
from cockpit.situation import Situation


class Action(NamedTuple):
    id: str
    keys: str
    """Separated by spaces. The first is the one that is shown."""
    label: str
    help: str
    flow: str
    """``module.function`` under ``cockpit.flows``, called with the deck."""
    check: Callable[[Situation], str] = needs.fleet
    writes: bool = False
    """It changes the home or reaches an agent, so ``--read-only`` turns it off."""
    footer: int = 0
    """Its place in the footer while it is available; 0 for none."""

    def unavailable(self, situation: Situation) -> str:
        """Return why it cannot be taken now, or nothing."""
        if self.writes and situation.read_only:
            return "The cockpit is read-only."
        return self.check(situation)


# fmt: off
GROUPS = {
    "Move": (
        Action("down", "down j", "down", "Select the next row; the pane follows", "moving.down"),
        Action("up", "up k", "up", "Select the row above", "moving.up"),
        Action("next_panel", "tab", "next panel", "Go to the next panel", "moving.next_panel"),
        Action("previous_panel", "shift+tab", "previous panel", "Go to the panel before",
               "moving.previous_panel"),
        Action("next_need", "space", "next", "Go to the next thing that needs you",
               "moving.next_need", needs.needs, footer=30),
        Action("first_mate", "f", "first mate", "Go back to the first mate", "moving.first_mate"),
        Action("back", "escape", "back", "Leave history, zoom or a secondmate's fleet",
               "moving.back"),
    ),
    "Speak": (
        Action("type", "enter", "type", "Type directly into the pane, unmarked", "typing.start",
               needs.pane_or_pick, writes=True, footer=10),
        Action("stop_typing", "ctrl+]", "stop typing",
               "Stop typing directly; every other key goes to the pane", "typing.stop",
               needs.always),
        Action("tmux", "o", "tmux", "Hand over to real tmux, and come back", "handover.open_tmux",
               needs.pane, writes=True, footer=70),
    ),
    "Pane": (
        Action("zoom", "z", "zoom", "Give the pane the whole screen, or undo that", "viewing.zoom",
               footer=60),
        Action("page_up", "pageup ctrl+u", "page up", "Scroll back a screenful", "viewing.page_up",
               needs.pane),
        Action("page_down", "pagedown ctrl+d", "page down", "Scroll forward a screenful",
               "viewing.page_down", needs.pane),
        Action("row_up", "shift+up K", "row up", "Scroll back a row", "viewing.row_up", needs.pane),
        Action("row_down", "shift+down J", "row down", "Scroll forward a row", "viewing.row_down",
               needs.pane),
        Action("oldest", "home g", "oldest", "Scroll to the start of the history",
               "viewing.oldest", needs.pane),
        Action("follow", "end G", "live", "Go back to the live screen", "viewing.follow",
               needs.pane),
        Action("pan_right", "right", "pan right", "Pan a wide pane to the right",
               "viewing.pan_right", needs.pane),
        Action("pan_left", "left", "pan left", "Pan a wide pane to the left", "viewing.pan_left",
               needs.pane),
        Action("wrap", "w", "wrap", "Wrap wide rows, or pan them", "viewing.wrap", needs.pane),
        Action("copy", "y", "copy", "Copy the rows in view; dragging copies a selection",
               "viewing.copy", needs.pane),
    ),
    "Look": (
        Action("backlog", "B", "backlog", "Show the backlog", "backlog.show", footer=80),
    ),
    "Cockpit": (
        Action("pick_first_mate", "", "pick the first mate's pane",
               "Say which pane is the first mate, if its session lock does not", "picking.pick",
               needs.tmux),
        Action("theme", "T", "theme", "Switch the theme", "appearance.choose_theme", needs.always),
        Action("palette", "ctrl+p :", "palette", "Search every action", "helping.palette",
               needs.always),
        Action("help", "? f1", "help", "Show the keys", "helping.show_help", needs.always,
               footer=100),
        Action("quit", "q ctrl+q ctrl+c", "quit", "Quit; the agents run on", "moving.quit_app",
               needs.always, footer=90),
    ),
}
# fmt: on

ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
