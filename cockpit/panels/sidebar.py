"""The panels, stacked. An empty one takes no room."""

from collections.abc import Callable, Mapping

from textual import events
from textual.message import Message

from cockpit.paint.box import Border, boxed
from cockpit.paint.canvas import Canvas
from cockpit.paint.lines import BOLD, Line, fitted, on, span
from cockpit.panels import fleet, needs
from cockpit.panels.panel import Look, Panel
from cockpit.panels.selection import Selection
from cockpit.situation import Item


class Sidebar(Canvas):
    class Picked(Message):
        """The mouse moved the selection."""

        def __init__(self, *, twice: bool = False) -> None:
            super().__init__()
            self.twice = twice

    def __init__(self, selection: Selection, clock: Callable[[], float], lead: str) -> None:
        super().__init__()
        self.tick = 0
        self.calm = False
        self._lead = lead
        self.has_keys = True
        """False while keys go elsewhere: only one frame is ever bright."""
        self._selection = selection
        self._clock = clock
        self._first_shown: dict[Panel, int] = {}
        self._under: list[tuple[Panel, Item | None]] = []

    def draw(self, width: int, height: int) -> list[Line]:
        counts = {panel: len(items) for panel, items in self._selection.items.items() if items}
        counts = counts or {fleet.PANEL: 0}
        roomy = sum(2 + 2 * count for count in counts.values()) <= height
        steps = {panel: 2 if roomy or panel.always_roomy else 1 for panel in counts}
        if 0 < 2 * counts.get(needs.PANEL, 0) <= height // 4:  # A few questions get their words.
            steps[needs.PANEL] = 2
        look = Look(width - 4, self._clock(), tick=self.tick, calm=self.calm, lead=self._lead)
        lines: list[Line] = []
        self._under = []
        for panel, rows in _heights(counts, steps, self._selection.panel, height).items():
            lines += self._draw_panel(panel, look._replace(roomy=steps[panel] == 2), width, rows)
        return lines

    def _draw_panel(self, panel: Panel, look: Look, width: int, height: int) -> list[Line]:
        selection, items = self._selection, self._selection.items[panel]
        active, room = panel is selection.panel, max(1, (height - 2) // (1 + look.roomy))
        first = self._first_shown.get(panel, 0)
        if active:
            first = max(min(first, selection.index), selection.index - room + 1)
        first = self._first_shown[panel] = max(0, min(first, len(items) - room))
        body: list[Line] = []
        under: list[Item | None] = [None]
        for item in items[first : first + room]:
            selected = active and item is selection.item
            for n, line in enumerate(panel.draw(item.value, look)):
                chosen = panel is fleet.PANEL and n == 0 and item.id in selection.chosen
                edge = (
                    span("+", "marked", BOLD)
                    if chosen
                    else span("▌" if selected else " ", "accent")
                )
                row = (edge, *fitted(line, look.width), span(" "))
                body.append(on(row, "selection") if selected else row)
                under.append(item)
        self._under += [(panel, item) for item in (under + [None] * height)[:height]]
        count = len(items) - (panel is fleet.PANEL and bool(items))
        hidden = {"↑": first, "↓": len(items) - first - room}
        more = " ".join(f"{arrow} {number}" for arrow, number in hidden.items() if number > 0)
        border = Border(
            "accent" if active and self.has_keys else "border",
            title=(span(panel.title, panel.role, BOLD), span(f" {count}", "muted")),
            bottom_right=(span(f"{more} more", "muted"),) if more else (),
        )
        return boxed(body, border, width, height)

    def on_click(self, event: events.Click) -> None:
        if event.y < len(self._under):
            panel, item = self._under[event.y]
            if item and self._selection.choose(panel, item.id):
                self.post_message(self.Picked(twice=event.chain == 2))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event.y, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event.y, -1)

    def _wheel(self, y: int, rows: int) -> None:
        if y >= len(self._under):
            return
        panel = self._under[y][0]
        if panel is self._selection.panel and self.has_keys:
            self._selection.move(rows)
            self.post_message(self.Picked())
        else:
            self._first_shown[panel] = self._first_shown.get(panel, 0) + rows
            self.redraw()


def _heights(
    counts: Mapping[Panel, int], steps: Mapping[Panel, int], active: Panel, room: int
) -> dict[Panel, int]:
    """Give each panel a row at a time, in turn, and the fleet whatever is left over."""
    rows, order = dict.fromkeys(counts, 0), list(counts)
    # The panels below the fleet hold what can wait.
    limits = dict(counts) | {p: min(counts[p], 4) for p in order[order.index(fleet.PANEL) + 1 :]}
    turns = [fleet.PANEL, active, *[needs.PANEL] * 3, *counts]
    while turns:
        for panel in filter(counts.__contains__, turns):
            cost = steps[panel] + (0 if rows[panel] else 2)
            if rows[panel] < limits[panel] and cost <= room:
                rows[panel] += 1
                room -= cost
        wanting = [p for p in counts if rows[p] and rows[p] < limits[p] and steps[p] <= room]
        turns = [fleet.PANEL, *wanting] if wanting else []
    heights = {panel: count and 2 + count * steps[panel] for panel, count in rows.items()}
    heights[fleet.PANEL] += room
    return {panel: height for panel, height in heights.items() if height}
