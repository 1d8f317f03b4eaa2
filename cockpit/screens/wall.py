"""Several live panes at once."""

from collections.abc import Callable, Sequence

from textual import events
from textual.geometry import Region

from backend.tmux.capture import Frame
from backend.tmux.gallery import Gallery
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux
from cockpit.paint.box import boxed
from cockpit.paint.lines import BOLD, Line, fitted, on, quoted, span, spread
from cockpit.pane.route import Route, frame_border
from cockpit.pane.viewport import Viewport
from cockpit.panels.footer import Hint
from cockpit.screens.dialog import Dialog
from cockpit.situation import Situation

_SMALLEST_TILE = (40, 11)
_MOST_ACROSS = 4


class Wall(Dialog[str]):
    """Closes with the agent that was picked."""

    def __init__(
        self,
        tmux: Tmux,
        situations: Callable[[], Sequence[Situation]],
        clock: Callable[[], float],
        agent: str,
    ) -> None:
        super().__init__()
        self._situations, self._clock, self._agent = situations, clock, agent
        self._gallery = Gallery(tmux, lambda frames: self.call_later(self._take_frames, frames))
        self._frames: dict[PaneRef, Frame] | None = {}
        self._agents: list[str] = []
        self._grid = (1, 1)

    def placed(self, width: int, height: int) -> Region:
        return Region(0, 0, width, height)

    def draw(self, width: int, height: int) -> list[Line]:
        tiles = self._situations()
        self._agents = [tile.agent for tile in tiles]
        across, down = self._grid = _grid(len(tiles), width, height - 1)
        shown = tiles[self._first : self._first + across * down]
        self._gallery.show([tile.endpoint.pane for tile in shown if tile.endpoint.pane])
        lines: list[Line] = []
        for row, tall in enumerate(_shares(height - 1, down)):
            pairs = zip(shown[row * across :], _shares(width, across), strict=False)
            drawn = [self._tile(tile, wide, tall) for tile, wide in pairs]
            lines += [fitted(sum((tile[y] for tile in drawn), ()), width) for y in range(tall)]
        hints = (Hint("←↑↓→", "move"), Hint("enter", "go to it"), Hint("esc", "close"))
        count = f"{self._first + 1}-{self._first + len(shown)} of {len(tiles)} "
        place = span("stale ", "danger") if self._frames is None else span(count, "muted")
        keys = tuple(part for hint in hints for part in hint.line)
        return [*lines, on(spread(keys, (place,), width), "surface")]

    def _tile(self, tile: Situation, width: int, height: int) -> list[Line]:
        border = frame_border(tile, Route(), width, self._clock())
        view, pane = Viewport(), tile.endpoint.pane
        view.live = self._frames.get(pane) if self._frames and pane else None
        view.calm, view.harness = tile.calm, tile.endpoint.harness
        body = view.draw(width - 2, height - 2)
        if not pane:
            body = [(), (span(" "), quoted(tile.endpoint.why_no_view, "muted"))]
        if view.rows_above:
            border = border._replace(bottom_right=(span(f"↑ {view.rows_above}", "muted"),))
        if tile.agent == self._agent:
            title = (span("▸ ", "accent", BOLD), *border.title)
            border = border._replace(role="accent", title=title)
        return boxed(body, border, width, height)

    @property
    def _index(self) -> int:
        return self._agents.index(self._agent) if self._agent in self._agents else 0

    @property
    def _first(self) -> int:
        return self._index - self._index % (self._grid[0] * self._grid[1])

    def press(self, key: str) -> None:
        across, down = self._grid
        steps = {"left": -1, "h": -1, "right": 1, "l": 1, "tab": 1, "shift+tab": -1}
        steps |= {"up": -across, "k": -across, "down": across, "j": across}
        steps |= {"pageup": -across * down, "pagedown": across * down}
        if key in steps and self._agents:
            self._agent = self._agents[max(0, min(self._index + steps[key], len(self._agents) - 1))]
        elif key in ("enter", "q", "W"):
            self.close(self._agent if key == "enter" else None)

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        (across, down), (width, height) = self._grid, self.size
        row, column = event.screen_y * down // (height - 1), event.screen_x * across // width
        index = self._first + row * across + column
        self.close(self._agents[index] if row < down and index < len(self._agents) else None)

    def _take_frames(self, frames: dict[PaneRef, Frame] | None) -> None:
        self._frames = frames
        self.sheet.redraw()

    def on_unmount(self) -> None:
        self._gallery.close()


def _grid(count: int, width: int, height: int) -> tuple[int, int]:
    """Return the fewest columns and rows that hold every tile, or else as many as fit."""
    most_across = max(1, min(_MOST_ACROSS, width // _SMALLEST_TILE[0]))
    most_down = max(1, min(_MOST_ACROSS, height // _SMALLEST_TILE[1]))
    across = down = 1
    while across * down < count and (across < most_across or down < most_down):
        if down == most_down or (across < most_across and width / across > 3.5 * height / down):
            across += 1
        else:
            down += 1
    return across, down


def _shares(total: int, parts: int) -> list[int]:
    return [total * (n + 1) // parts - total * n // parts for n in range(parts)]
