"""The frame, with the selected agent's live pane in it."""

from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.geometry import Offset, Size
from textual.message import Message

from backend.core.errors import TmuxError
from backend.core.text import counted
from backend.tmux.capture import Frame, capture
from backend.tmux.feed import Feed
from backend.tmux.keystrokes import MouseReport, mouse_for_pane
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux
from cockpit.background import in_background
from cockpit.paint.box import boxed
from cockpit.paint.canvas import Asked, Canvas
from cockpit.paint.lines import Line, cut, joined, span
from cockpit.pane.cards import KeyOf, card_lines, heading_lines
from cockpit.pane.rations import Rations
from cockpit.pane.route import Route, frame_border
from cockpit.pane.viewport import Viewport
from cockpit.situation import Situation
from cockpit.terminal.driver import place_cursor
from cockpit.terminal.link import LINK

MAX_HISTORY_ROWS = 100_000
_WHEEL_ROWS = 3
_CATCH_UP_SECONDS = 0.025
_REMEMBERED_PANES = 64


class PaneView(Canvas):
    class Selected(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    class Lost(Message):
        """The pane has closed, or tmux does not answer."""

    def __init__(self, tmux: Tmux, clock: Callable[[], float], key_of: KeyOf) -> None:
        super().__init__()
        self.viewport = Viewport()
        self.pane: PaneRef | None = None
        self.send_wheel: Callable[[bytes], None] | None = None
        self.on_resized: Callable[[], None] | None = None
        self.feed = Feed(tmux, self._arrived)
        self._tmux, self._clock, self._key_of = tmux, clock, key_of
        self._situation, self._route = Situation(), Route()
        self._stale = self._catching_up = False
        self._rations = Rations()
        self._heading_rows = 0
        self._scroll_when_loaded: int | None = None
        self._pressed_at: Offset | None = None
        self._last_frames: dict[PaneRef, Frame] = {}

    @property
    def inner_size(self) -> Size:
        return Size(max(1, self.size.width - 2), max(1, self.size.height - 2))

    def show(self, situation: Situation, route: Route, *, live: bool = True) -> None:
        pane = situation.endpoint.pane
        if pane != self.pane:
            self.pane, self.viewport, self._stale = pane, Viewport(), False
            self.viewport.live = self._last_frames.get(pane) if pane else None
            self._scroll_when_loaded = None
        self._situation, self._route = situation, route
        self.viewport.calm, self.viewport.harness = situation.calm, situation.endpoint.harness
        self.feed.show(pane if live else None)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        situation, (columns, rows) = self._situation, self.inner_size
        border = frame_border(situation, self._route, width, self._clock())
        if self.pane is None:
            place_cursor(self.app, None)
            return boxed(card_lines(situation, columns, rows, self._key_of), border, width, height)
        typing = self._route.mode == "direct"
        heading = [] if typing else heading_lines(situation, columns, max(1, rows // 5))
        self._heading_rows = len(heading)
        # The real cursor says that keys go there, so a pane that is only viewed gets a drawn one.
        body = self.viewport.draw(columns, max(1, rows - len(heading)), with_cursor=not typing)
        cursor = self.viewport.cursor if typing and self.viewport.cursor_visible else None
        place_cursor(self.app, self.region.offset + cursor + (1, 1) if cursor else None)
        lines = [*(cut(line, 0, columns) for line in heading), *body]
        return boxed(lines, border._replace(bottom_right=self._cues()), width, height)

    def rows_to_draw(self, changed: list[int], lines: list[Line]) -> list[int]:
        strip, width, cursor = self.painter.strip, self.size.width, self.viewport.cursor
        was_behind = self._rations.owed
        rows = self._rations.choose(
            changed,
            lines,
            LINK.allowance(),
            lambda y: len(strip(lines[y], width).data),
            1 + self._heading_rows + cursor[1] if cursor else 0,
            jammed=LINK.jammed(),
        )
        # Once more after the last row, to take the cue away.
        if (self._rations.owed or was_behind) and not self._catching_up:
            self._catching_up = True
            self.set_timer(_CATCH_UP_SECONDS, self._catch_up)
        return rows

    def _catch_up(self) -> None:
        self._catching_up = False
        self.redraw()

    def _cues(self) -> Line:
        """Say what is not in view, and whether what is in view is live."""
        view = self.viewport
        hidden = {"↑": view.rows_above, "↓": view.rows_below}
        rows = " ".join(f"{arrow} {counted(n, 'row')}" for arrow, n in hidden.items() if n)
        back = "any key" if self._route.mode == "direct" else self._key_of("follow")
        cues = {
            "stale" if self._stale else "": "danger",
            "slow link, catching up" if self._rations.owed else "": "attention",
            f"history, {back} for live" if view.held and not view.selection else "": "attention",
            "in copy mode" if view.live and view.live.in_mode else "": "attention",
            f"panned, {self._key_of('wrap')} wraps" if view.pan is not None else "": "accent",
            rows: "accent",
        }
        return joined((span(text, role),) for text, role in cues.items() if text)

    def _arrived(self, pane: PaneRef, frame: Frame | TmuxError) -> None:
        self.call_later(self._take, pane, frame)

    def _take(self, pane: PaneRef, frame: Frame | TmuxError) -> None:
        if pane != self.pane:
            return
        self._stale = not isinstance(frame, Frame)
        self._last_frames.pop(pane, None)
        if isinstance(frame, Frame):
            self.viewport.live = self._last_frames[pane] = frame
            if len(self._last_frames) > _REMEMBERED_PANES:
                del self._last_frames[next(iter(self._last_frames))]
        else:
            self.post_message(self.Lost())
        self.redraw()

    def scroll_rows(self, rows: int) -> None:
        """Scroll, fetching the pane's history the first time that the top is passed."""
        view, pane = self.viewport, self.pane
        frame = view.held or view.live
        if frame is None or pane is None:
            return
        unfetched = frame.history_size and len(frame.rows) == frame.height and not frame.alternate
        if self._scroll_when_loaded is not None:
            self._scroll_when_loaded += rows
        elif view.rows_above + rows < 0 and unfetched:
            self._scroll_when_loaded = rows
            in_background(self, lambda: self._history(pane), lambda f: self._hold(view, f))
        elif rows > 0 or view.rows_above:
            view.scroll(rows)
            self.redraw()

    def _history(self, pane: PaneRef) -> Frame | None:
        with suppress(TmuxError):  # The feed reports it.
            return capture(self._tmux, pane, MAX_HISTORY_ROWS)
        return None

    def _hold(self, view: Viewport, history: Frame | None) -> None:
        if view is self.viewport and (rows := self._scroll_when_loaded) is not None:
            self._scroll_when_loaded = None
            if history and rows < 0:
                view.hold(history)
                view.scroll(rows)
                self.redraw()

    def follow(self) -> None:
        self._scroll_when_loaded = None
        if self.viewport.held:
            self.viewport.follow()
            self.redraw()

    def mouse_bytes(self, report: MouseReport) -> bytes | None:
        """Return a report, given in screen cells, as the pane's program asked for it."""
        view = self.viewport
        point = self._point(Offset(report.x, report.y) - self.region.offset)
        if view.live is None or view.held or point is None:
            return None
        x, y = min(point[1], view.live.width - 1), point[0]
        return mouse_for_pane(report._replace(x=x, y=y), view.live.mouse)

    def _point(self, offset: Offset) -> tuple[int, int] | None:
        return self.viewport.point_at(offset.x - 1, offset.y - 1 - self._heading_rows)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, 64, -_WHEEL_ROWS)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 65, _WHEEL_ROWS)

    def _wheel(self, event: events.MouseEvent, button: int, rows: int) -> None:
        data = self.mouse_bytes(MouseReport(button, event.screen_x, event.screen_y))
        if data and self.send_wheel:
            self.send_wheel(data)
        else:
            self.scroll_rows(rows)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1:
            self._pressed_at = event.offset
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        view = self.viewport
        if self._pressed_at is None or (event.offset == self._pressed_at and not view.selection):
            return
        start, end = self._point(self._pressed_at), self._point(event.offset)
        if start and end:
            view.held = view.held or view.live
            view.selection = (view.selection[0] if view.selection else start, end)
            self.redraw()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        view, pressed = self.viewport, self._pressed_at
        self._pressed_at = None
        self.release_mouse()
        if view.selection:
            self.post_message(self.Selected(view.selected_text()))
            view.selection = None
            if not view.rows_below:
                view.follow()
            self.redraw()
        elif pressed is not None and view.is_fold(self._point(pressed)):
            view.unfolded = True
            self.redraw()
        elif pressed is not None and self.pane:
            self.post_message(Asked("type"))

    def on_resize(self) -> None:
        if self.on_resized:
            self.on_resized()

    def on_unmount(self) -> None:
        self.feed.close()
