"""The main screen for one fleet: snapshots go to the panels, and keys go to the action table."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, cast

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from backend.fleet.snapshot import FIRST_MATE, Snapshot
from cockpit.actions import ACTIONS
from cockpit.background import Failed, report
from cockpit.compose.form import Form
from cockpit.correspondence import Correspondence
from cockpit.dispatch import take
from cockpit.layout import NARROW_COLUMNS, sidebar_columns
from cockpit.lookout import Lookout
from cockpit.options import Options
from cockpit.paint.canvas import Asked, Holder
from cockpit.pane.direct import Direct
from cockpit.pane.route import Route
from cockpit.pane.view import PaneView
from cockpit.panels import fleet, needs, replies, sent, voyage
from cockpit.panels.banner import Banner
from cockpit.panels.footer import Footer
from cockpit.panels.header import Header
from cockpit.panels.hints import hints_for, route_bar
from cockpit.panels.log import LogPanel
from cockpit.panels.panel import Board
from cockpit.panels.selection import Selection
from cockpit.panels.sidebar import Sidebar
from cockpit.situation import Situation
from cockpit.source import FleetSource
from cockpit.terminal.clipboard import copy
from cockpit.terminal.driver import key_written

if TYPE_CHECKING:
    from backend.send.orders import Order
    from cockpit.compose.composer import Composer

_PANELS = (voyage.PANEL, needs.PANEL, fleet.PANEL, replies.PANEL, sent.PANEL)
_TICK_SECONDS = 0.25
_SETTLE_SECONDS = 0.03


class Follows(Protocol):
    """Whatever opens over a deck."""

    def fleet_changed(self) -> None: ...


class Deck(Holder, Screen[None], inherit_bindings=False):
    def __init__(
        self,
        options: Options,
        source: FleetSource | None,
        agent: str = FIRST_MATE,
        outer: Deck | None = None,
    ) -> None:
        """``outer`` is the deck on which a secondmate is selected, if this is its own fleet."""
        super().__init__()
        self.outer = outer
        lead = outer.selection.agent if outer else ""
        self.options, self.source, self.lead = options, source, lead
        self.snapshot: Snapshot | None = None
        self.orders: Sequence[Order] = ()
        self.has_fleet = asyncio.Event()
        self.zoomed = False
        self._snoozed = frozenset[str]()
        self.heads_seen: dict[str, str] = {}
        """For each task, its head commit when its diff was last read."""
        self.selection: Selection = Selection(_PANELS, agent)
        self.header = Header(options.clock, read_only=options.read_only, lead=lead)
        self.banner = Banner(options.clock, options.keymap.shown)
        self.sidebar = Sidebar(self.selection, options.clock, lead)
        self.pane = PaneView(options.tmux, options.clock, options.keymap.shown)
        self.log_panel = LogPanel(options.clock, options.keymap.shown)
        self.footer = Footer()
        self.direct = Direct(options, self.pane, self.show, self.warn)
        self.composer: Composer | None = None
        if source:
            self.post = Correspondence(
                source.home,
                options,
                lambda orders: self.call_later(self._take_orders, orders),
                lambda error: report(self, error),
            )
            self.direct.on_input = self._note_input
            self.lookout = Lookout(source.home, options, self, self.update, sets_title=not lead)

    def compose(self) -> ComposeResult:
        yield Holder(self.header, self.banner, id="top")
        yield self.sidebar
        yield Holder(self.pane, self.log_panel, id="main")
        yield self.footer

    def on_mount(self) -> None:
        self._ticker = self.set_interval(_TICK_SECONDS, self._tick, pause=True)
        if self.source:
            self.source.on_news = lambda: self.call_later(self._take_news)
            self._take_news()
            self.call_after_refresh(self.set_timer, _SETTLE_SECONDS, self._settle_in)
        else:
            self.has_fleet.set()
        self.show()
        self.set_interval(1, self._age)

    def _settle_in(self) -> None:
        """Start what the first frame does not need."""
        assert self.source
        self.source.shown.set()
        self.post.start()
        self.lookout.retitle()
        self.app.app_resume_signal.subscribe(self, lambda _: self.lookout.retitle())

    def on_unmount(self) -> None:
        self.direct.typist.close()
        if self.source:
            self.source.follower.stop()
            if self.composer:
                self.composer.keep_draft()
            self.post.close()
            self.lookout.close()

    @property
    def situation(self) -> Situation:
        has_home = self.source is not None
        item, agent = self.selection.item, self.selection.agent if has_home else ""
        marks = (tuple(sorted(self.selection.chosen)), self._snoozed)
        read_only = self.options.read_only
        return Situation(self.snapshot, item, agent, read_only, has_home, self.lead, *marks)

    @property
    def waiting(self) -> int:
        """How many things need the captain here, and in the fleets above."""
        return len(self.selection.items[needs.PANEL]) + (self.outer.waiting if self.outer else 0)

    @property
    def route(self) -> Route | None:
        """Where keys go, if not to the action table."""
        return self.direct.route or (self.composer.route if self.composer else None)

    def show(self) -> None:
        """Bring the screen in line with the selection and the route."""
        situation, route, (width, height) = self.situation, self.route, self.app.size
        bare = self.zoomed or not self.source
        self.sidebar.display = not (bare or (self.direct.route and width < NARROW_COLUMNS))
        self.sidebar.styles.width = sidebar_columns(width)
        self.sidebar.has_keys = route is None
        self.sidebar.calm = situation.calm
        self.sidebar.redraw()
        self.pane.show(situation, route or Route(), live=self.is_active)
        composing = bool(self.composer and self.composer.route)
        self.log_panel.show(situation, 0 if bare or composing else height)
        if self.direct.route:
            self.footer.show_route(*route_bar(self.direct.route, situation, self.options.keymap))
        elif self.composer and composing:
            self.footer.show_hints(self.composer.hints)
        else:
            self.footer.show_hints(hints_for(situation, self.options.keymap))

    def update(self) -> None:
        """Bring the screen in line with the fleet."""
        if not (self.source and (snapshot := self.source.latest())):
            return
        self.snapshot, self._snoozed = snapshot, self.lookout.snoozed(snapshot)
        steps = self.options.voyage() if self.options.voyage else ()
        letters = sent.all_sent(snapshot, self.orders)
        self.selection.update(Board(snapshot, self.options.clock(), letters, steps, self._snoozed))
        self.log_panel.follow(snapshot, letters)
        self.direct.check(snapshot)
        if self.composer:
            self.composer.show(snapshot)
        self.header.show(snapshot, len(self._snoozed), self.outer.waiting if self.outer else 0)
        self.banner.show(snapshot, self.lookout.news)
        moving = self.header.moving and not self.options.settings.reduced_motion
        self._ticker.resume() if moving else self._ticker.pause()
        self.show()
        if not self.is_active and self in (screens := self.app.screen_stack):
            cast(Follows, screens[screens.index(self) + 1]).fleet_changed()
        self.has_fleet.set()

    def fleet_changed(self) -> None:
        """The outer fleet has changed."""
        self.update()

    def _note_input(self, agent: str, first_of_visit: bool, escape: bool) -> None:
        if agent != FIRST_MATE:
            self.post.note_input(agent, first_of_visit, escape)
        elif self.outer:
            self.outer.post.note_input(self.lead, first_of_visit, escape)

    def _take_news(self) -> None:
        if self.source and (snapshot := self.source.take()):
            self.lookout.watch(snapshot)
            self.update()

    def _take_orders(self, orders: Sequence[Order]) -> None:
        for trouble in sent.new_troubles(self.orders, orders):
            self.warn(trouble)
        self.orders = orders
        self.update()

    def _age(self) -> None:
        if self.source:
            self.lookout.every_second()
        if self.options.voyage or self.selection.items[sent.PANEL]:
            self.update()
        for canvas in (self.header, self.banner, self.sidebar, self.pane):
            canvas.redraw()

    def _tick(self) -> None:
        self.sidebar.tick = self.header.tick = self.header.tick + 1
        self.sidebar.redraw()
        self.header.redraw()

    async def write(self, form: Form) -> None:
        """Open the composer."""
        from cockpit.compose.composer import Composer

        assert self.snapshot
        if self.composer is None:
            self.composer = Composer(self.post, self.show)
            await self.query_one("#main").mount(self.composer)
        self.composer.open(form, self.snapshot)

    def warn(self, text: str) -> None:
        self.footer.flash(text, "attention")

    def copy(self, text: str, what: str) -> None:
        copy(self, text)
        self.footer.flash(f"Copied {what}.", "success")

    async def on_key(self, event: events.Key) -> None:
        action = self.options.keymap.action(key_written(event))
        if action and (self.route is None or action.id == "stop_typing"):
            event.stop()
            await take(self, action)

    def on_paste(self) -> None:
        self.warn(f"Nothing was pasted. Press {self.options.keymap.shown('type')} to type first.")

    def on_resize(self) -> None:
        self.show()

    def on_screen_resume(self) -> None:
        self.show()

    def on_screen_suspend(self) -> None:
        self.show()

    def on_failed(self, message: Failed) -> None:
        from cockpit.screens.pager import text_pager

        if self.route or not self.is_active:  # A dialog would take keys that are meant elsewhere.
            self.warn(message.cause)
            return
        self.app.push_screen(text_pager("That did not work", message.cause, role="danger"))

    async def on_asked(self, message: Asked) -> None:
        if self.composer and self.composer.route:
            self.composer.press(message.action)
        elif self.route is None:
            await take(self, ACTIONS[message.action])

    async def on_sidebar_picked(self, message: Sidebar.Picked) -> None:
        if self.composer:
            self.composer.close()
        self.show()
        if message.twice:
            await take(self, ACTIONS["type"])

    def on_pane_view_selected(self, message: PaneView.Selected) -> None:
        self.copy(message.text, "the selection")

    def on_pane_view_lost(self) -> None:
        if self.source:
            self.source.follower.survey_now()
