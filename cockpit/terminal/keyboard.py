"""Handing input to whoever owns it, strictly in order.

A key can change who owns the next one (enter starts direct typing, m opens the composer), so
each key is seen through to its end before the next is routed, however fast they come.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

from backend.tmux.keystrokes import decode_key
from cockpit.keymap import Keymap
from cockpit.terminal.driver import events_for
from cockpit.terminal.tokens import Pasted, Token

_EDITING_KEYS = ("alt+enter", "alt+backspace", "alt+b", "alt+f", "alt+d")
_SETTLE_SECONDS = 2.0


class Keyboard:
    def __init__(
        self, app: App[Any], keymap: Keymap, take_directly: Callable[[Token], bool]
    ) -> None:
        """``take_directly`` is offered each token first, and says whether it took it."""
        self._app, self._keymap = app, keymap
        self._take_directly = take_directly
        self._waiting: deque[Token] = deque()
        self._arrived = asyncio.Event()
        self._idle = False

    def feed(self, tokens: list[Token]) -> None:
        self._waiting.extend(tokens)
        while self._idle and self._waiting and self._take_directly(self._waiting[0]):
            self._waiting.popleft()
        if self._waiting:
            self._idle = False
            self._arrived.set()

    async def run(self) -> None:
        while True:
            while self._waiting:
                token = self._waiting.popleft()
                if self._take_directly(token):
                    continue
                if isinstance(token, str) and self._is_escape_then_key(token):
                    self._waiting.appendleft(token[1])
                    token = "\x1b"
                elif self._app.focused:
                    token = self._with_text_that_follows(token)
                for event in events_for(token):
                    self._app.post_message(event)
                    if isinstance(event, events.Key | events.Paste | events.MouseUp):
                        await self._settle(event)
            self._idle = True
            self._arrived.clear()
            await self._arrived.wait()

    def _is_escape_then_key(self, token: str) -> bool:
        """Two quick keys and one with alt are the same bytes, so it goes by which has a use."""
        if len(token) != 2:
            return False
        key = str(decode_key(token))
        if self._app.focused:
            return key not in _EDITING_KEYS
        return key != "alt+backspace" and self._keymap.action(key) is None

    def _with_text_that_follows(self, token: Token) -> Token:
        """In a text box, a burst of characters is one edit and not hundreds."""
        run = [token]
        while _is_character(token) and self._waiting and _is_character(self._waiting[0]):
            run.append(self._waiting.popleft())
        return Pasted("".join(map(str, run))) if len(run) > 1 else token

    async def _settle(self, event: events.Event) -> None:
        """Follow an event through each queue that it can pass: down to its widget, and back up."""
        app = self._app
        target = app.focused or app.screen
        if isinstance(event, events.MouseUp):
            target = next(
                (widget for widget, _ in app.screen.get_widgets_at(event.x, event.y)), target
            )
        for pump in (app, *target.ancestors_with_self):
            await _drained(pump)
        if app.screen is not target.screen if target.is_attached else True:
            await _drained(app.screen)


def _is_character(token: Token) -> bool:
    return isinstance(token, str) and token.isprintable()


async def _drained(pump: MessagePump) -> None:
    reached = asyncio.Event()
    if pump.call_later(reached.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_SETTLE_SECONDS):
                await reached.wait()
