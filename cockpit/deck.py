"""The main screen for one fleet: snapshots go to the panels, and keys go to the action table."""

import asyncio
import importlib
import inspect

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import Screen

from backend.core.errors import CockpitError
from backend.fleet.condition import condition_of
from backend.fleet.snapshot import FIRST_MATE, Snapshot
from cockpit.actions import ACTIONS, Action
from cockpit.background import Failed, in_background
from cockpit.options import Options
from cockpit.paint.glyphs import SPINNER
from cockpit.paint.lines import BOLD, quoted, span
from cockpit.pane.direct import Direct
from cockpit.pane.route import Route
from cockpit.pane.view import PaneView
from cockpit.panels import fleet, needs, replies
from cockpit.panels.banner import Banner
from cockpit.panels.footer import Footer, Hint
from cockpit.panels.header import Header
from cockpit.panels.selection import Selection
from cockpit.panels.sidebar import Sidebar
from cockpit.situation import Situation
from cockpit.source import FleetSource
from cockpit.terminal.driver import key_written

_NARROW_COLUMNS = 100
"""Below this, typing takes the sidebar's room: agents draw badly in fifty columns."""
_SPINNER_SECONDS = 0.25


class Deck(Screen[None], inherit_bindings=False):
    def __init__(self, options: Options, source: FleetSource | None, agent: str) -> None:
        super().__init__()
        self.options = options
        self.source = source
        self.snapshot: Snapshot | None = None
        self.has_fleet = asyncio.Event()
        self.zoomed = False
        self.selection = Selection((needs.PANEL, fleet.PANEL, replies.PANEL), agent)
        self.header = Header(options.clock, read_only=options.read_only)
        self.banner = Banner(options.clock)
        self.sidebar = Sidebar(self.selection, options.clock)
        self.pane = PaneView(options.tmux, options.clock, options.keymap.shown)
        self.footer = Footer()
        self.direct = Direct(options, self.pane, self.show, self.warn)
        self._ticks = 0

    def compose(self) -> ComposeResult:
        yield Vertical(self.header, self.banner, id="top")
        yield self.sidebar
        yield Vertical(self.pane, id="main")
        yield self.footer

    def on_mount(self) -> None:
        self._spinner = self.set_interval(_SPINNER_SECONDS, self._spin, pause=True)
        if self.source:
            self.source.on_news = lambda: self.call_later(self._take_news)
            self._take_news()
        else:
            self.has_fleet.set()
        self.show()
        self.set_interval(1, self._age)

    def on_unmount(self) -> None:
        self.direct.typist.close()
        if self.source:
            self.source.follower.stop()

    @property
    def situation(self) -> Situation:
        selection = self.selection
        has_home = self.source is not None
        agent = selection.agent if has_home else ""
        return Situation(self.snapshot, selection.item, agent, self.options.read_only, has_home)

    def show(self) -> None:
        """Bring the screen in line with the selection and the route."""
        situation, route, width = self.situation, self.direct.route, self.app.size.width
        hidden = self.zoomed or not self.source or (route and width < _NARROW_COLUMNS)
        self.sidebar.display = not hidden
        self.sidebar.styles.width = max(30, min(48, width * 3 // 10)) if width >= 60 else width // 2
        self.sidebar.has_keys = route is None
        self.sidebar.redraw()
        self.pane.show(situation, route or Route())
        if route:
            self._show_route(route)
        else:
            self.footer.show_hints(self._hints(situation))

    def _show_route(self, route: Route) -> None:
        stop = (span(self.options.keymap.shown("stop_typing"), flags=BOLD), span(" stop typing "))
        if route.mode == "lost":
            words = f"The pane of {route.recipient} has gone. Nothing is being typed."
        elif route.recipient == FIRST_MATE:
            words = "Typing to the first mate"
        else:
            words = f"NOT the first mate: typing to {route.recipient}"
        self.footer.show_route((span(" "), quoted(words, flags=BOLD)), stop, route.role)

    def _hints(self, situation: Situation) -> list[Hint]:
        shown = self.options.keymap.shown
        listed = sorted((a for a in ACTIONS.values() if a.footer), key=lambda a: a.footer)
        usable = (a for a in listed if not a.unavailable(situation))
        return [Hint(key, a.label, a.id) for a in usable if (key := shown(a.id))]

    def _take_news(self) -> None:
        snapshot = self.source.latest() if self.source else None
        if snapshot is None or snapshot is self.snapshot:
            return
        self.snapshot = snapshot
        self.selection.update(snapshot)
        self.direct.check(snapshot)
        self.header.show(snapshot)
        self.banner.show(snapshot)
        self._set_moving(any(fleet.is_moving(condition_of(t)) for t in snapshot.tasks.values()))
        self.show()
        self.has_fleet.set()

    def _age(self) -> None:
        for canvas in (self.header, self.banner, self.sidebar, self.pane):
            canvas.redraw()

    def _set_moving(self, moving: bool) -> None:
        if moving and not self.options.settings.reduced_motion:
            self._spinner.resume()
        else:
            self._spinner.pause()

    def _spin(self) -> None:
        self._ticks += 1
        self.sidebar.spinner = SPINNER[self._ticks % len(SPINNER)]
        self.sidebar.redraw()

    async def take(self, action: Action) -> None:
        """Run an action's flow, or say why not."""
        self.footer.clear_flash()
        if reason := action.unavailable(self.situation):
            self.warn(reason)
            return
        module, _, function = action.flow.partition(".")
        try:
            result = getattr(importlib.import_module(f"cockpit.flows.{module}"), function)(self)
            if inspect.isawaitable(result):
                await result
        except (CockpitError, OSError) as error:
            self.post_message(Failed(error))
        self.show()

    def warn(self, text: str) -> None:
        self.footer.flash(text, "attention")

    def copy(self, text: str, what: str) -> None:
        from cockpit.terminal.clipboard import copy_with_tools

        self.app.copy_to_clipboard(text)
        in_background(self, lambda: copy_with_tools(text))
        self.footer.flash(f"Copied {what}.", "success")

    async def on_key(self, event: events.Key) -> None:
        action = self.options.keymap.action(key_written(event))
        if action and (self.direct.route is None or action.id == "stop_typing"):
            event.stop()
            await self.take(action)

    def on_paste(self) -> None:
        self.warn(f"Nothing was pasted. Press {self.options.keymap.shown('type')} to type first.")

    def on_resize(self) -> None:
        self.show()

    def on_failed(self, message: Failed) -> None:
        from cockpit.screens.pager import text_pager

        if self.direct.route:  # A dialog would take keys that are meant for the pane.
            self.warn(str(message.error))
            return
        self.app.push_screen(text_pager("That did not work", str(message.error), role="danger"))

    async def on_footer_clicked(self, message: Footer.Clicked) -> None:
        await self.take(ACTIONS[message.action])

    async def on_sidebar_picked(self, message: Sidebar.Picked) -> None:
        self.show()
        if message.twice:
            await self.take(ACTIONS["type"])

    async def on_pane_view_clicked(self) -> None:
        if self.direct.route is None and self.pane.pane:
            await self.take(ACTIONS["type"])

    def on_pane_view_selected(self, message: PaneView.Selected) -> None:
        self.copy(message.text, "the selection")

    def on_pane_view_lost(self) -> None:
        if self.source:
            self.source.follower.survey_now()
