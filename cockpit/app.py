"""The app: the terminal, the theme and the first screen. Features live elsewhere."""

import asyncio
import gc
import os
import signal

from rich.color import ColorSystem
from textual.driver import Driver
from textual.screen import Screen

from backend.fleet.snapshot import FIRST_MATE
from cockpit.background import reraise
from cockpit.deck import Deck
from cockpit.options import Options
from cockpit.paint.canvas import Canvas
from cockpit.paint.painter import Painter
from cockpit.paint.textual_theme import textual_theme
from cockpit.source import FleetSource
from cockpit.terminal.driver import QuietApp, TerminalDriver
from cockpit.terminal.keyboard import Keyboard
from cockpit.terminal.tokens import Token
from themes import STYLESHEET, Theme, load_theme

_DEPTHS = {"standard": ColorSystem.STANDARD, "256": ColorSystem.EIGHT_BIT}
_FIRST_READ_SECONDS = 10


class CockpitApp(QuietApp, inherit_bindings=False):
    TITLE = "cockpit"
    CSS_PATH = STYLESHEET
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    ALLOW_SELECT = False

    def __init__(
        self, options: Options, source: FleetSource | None, task: str | None = None
    ) -> None:
        # Without colour, Textual would otherwise paint its own widgets in shades of grey.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._options = options
        self.deck = Deck(options, source, task or FIRST_MATE)
        self._keyboard = Keyboard(self, options.keymap, self._take_directly)
        self.use_theme(options.theme)

    def take_input(self, tokens: list[Token]) -> None:
        self._keyboard.feed(tokens)
        for screen in self.screen_stack:
            if isinstance(screen, Deck) and screen.source:
                screen.lookout.saw_captain()

    def get_driver_class(self) -> type[Driver]:
        return TerminalDriver

    def get_default_screen(self) -> Screen[None]:
        return self.deck

    def use_theme(self, theme: Theme, *, for_good: bool = True) -> None:
        depth = _DEPTHS.get(self.console.color_system or "", ColorSystem.TRUECOLOR)
        ascii_only = self._options.settings.ascii
        self.painter = Painter(theme, None if self.no_color else depth, ascii_only=ascii_only)
        if for_good:  # It has Textual parse its stylesheets again.
            stock = textual_theme(load_theme("terminal") if self.no_color else theme)
            self.register_theme(stock)
            self.theme = stock.name
        for screen in self.screen_stack:
            screen.query(Canvas).refresh()

    def on_ready(self) -> None:
        self.run_worker(self._route_keys())
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, self.exit)
            loop.set_exception_handler(self._report)
            gc.freeze()  # What start-up made is never garbage, so no collection need visit it.
            gc.enable()

    async def _route_keys(self) -> None:
        # Keys typed at launch wait for the fleet that they are meant for.
        await asyncio.wait(
            [asyncio.create_task(self.deck.has_fleet.wait())], timeout=_FIRST_READ_SECONDS
        )
        await self._keyboard.run()

    def _take_directly(self, token: Token) -> bool:
        return isinstance(self.screen, Deck) and self.screen.direct.take(token)

    def _report(self, loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
        if isinstance(error := context.get("exception"), Exception):
            self.call_later(reraise, error)
