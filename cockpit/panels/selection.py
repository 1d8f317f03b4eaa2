"""The selected row, held by name so that rows can come and go around it."""

from collections.abc import Sequence

from cockpit.panels import fleet
from cockpit.panels.panel import Board, Panel
from cockpit.situation import Item


class Selection:
    def __init__(self, panels: Sequence[Panel], agent: str) -> None:
        self.items: dict[Panel, list[Item]] = {panel: [] for panel in panels}
        self.panel = fleet.PANEL
        self.agent = agent
        self.item: Item | None = None
        """None once its row has gone. The selection never slides to a neighbour by itself."""
        self.index = 0
        self.chosen: set[str] = set()
        """The workers that the next message goes to, if not simply the selected one."""
        self._id = agent

    def update(self, board: Board) -> None:
        self.items = {panel: panel.items(board) for panel in self.items}
        if not self.choose(self.panel, self._id) and not self.choose(fleet.PANEL, self.agent):
            self.item = None

    def choose(self, panel: Panel, item_id: str) -> bool:
        for index, item in enumerate(self.items[panel]):
            if item.id == item_id:
                self.panel, self.index, self.item = panel, index, item
                self._id, self.agent = item.id, item.agent
                return True
        return False

    def move(self, rows: int) -> None:
        """Move within the panel, so that holding a key down never ends on another panel's agent."""
        if not self.items[self.panel]:
            self.panel, self.index, rows = fleet.PANEL, 0, 0
        if items := self.items[self.panel]:
            wanted = self.index + (rows if self.item or rows < 0 else rows - 1)
            self.choose(self.panel, items[max(0, min(wanted, len(items) - 1))].id)

    def next_panel(self, step: int) -> None:
        shown = [panel for panel, items in self.items.items() if items or panel is self.panel]
        panel = shown[(shown.index(self.panel) + step) % len(shown)]
        if items := self.items[panel]:
            same_agent = (item for item in items if item.agent == self.agent)
            self.choose(panel, next(same_agent, items[0]).id)
