"""The one place that reaches into Textual's private parts: its driver, and its crash report.

Textual's key events lose what direct typing needs (alt+enter arrives as enter, alt+b as
ctrl+left), and Escape takes 100 ms. So the bytes are read here, and become events only
when they are not for a pane.
"""

import asyncio
import os
import select
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Protocol, cast

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.geometry import Offset
from textual.keys import _character_to_key, key_to_character
from textual.message import Message

from backend.tmux.keystrokes import Keystroke, decode_key
from cockpit.terminal.link import ANSWER, LINK
from cockpit.terminal.output import HIDE_CURSOR, Output
from cockpit.terminal.tokens import Pasted, Token, Tokenizer

# Kitty's protocol, for ambiguous keys only and with their shifted forms; then xterm's, which is
# the one that tmux speaks.
_REPORT_MODIFIERS = "\x1b[=5;1u\x1b[>4;1m"
_STOP_REPORTING_MODIFIERS = "\x1b[>4;0m"
_STDOUT = 1
_ANSWER_SECONDS = 1.0
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


class TakesInput(Protocol):
    def take_input(self, tokens: list[Token]) -> None: ...


class TerminalDriver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self.output = Output(_STDOUT)
        self._file = cast(IO[str], self.output)  # type: ignore[assignment]
        self._take_input = cast(TakesInput, app).take_input
        self._tokenizer = Tokenizer()
        self._flush_timer: asyncio.TimerHandle | None = None
        self._started = False

    def start_application_mode(self) -> None:
        if self._started:  # SIGCONT after a plain SIGSTOP: the terminal is still ours.
            return
        self._started = True
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(_REPORT_MODIFIERS + _SAVE_TITLE)
        self._loop.add_reader(self.fileno, self._read)
        LINK.listening = True

    def stop_application_mode(self) -> None:
        self._started = False
        self.write(_STOP_REPORTING_MODIFIERS + _RESTORE_TITLE)
        super().stop_application_mode()

    def disable_input(self) -> None:
        self._loop.remove_reader(self.fileno)
        LINK.listening = False
        if LINK.awaits_answer:  # Textual discards what has arrived, so let the answer arrive.
            select.select([self.fileno], [], [], _ANSWER_SECONDS)
        LINK.forget_query()
        super().disable_input()

    def run_input_thread(self) -> None:
        """Input is read on the event loop, which saves a hop for every key."""

    def _query_in_band_window_resize(self) -> None:
        """Textual would follow it by asking for mouse positions in pixels. Panes need cells."""

    def _read(self) -> None:
        try:
            data = os.read(self.fileno, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._loop.remove_reader(self.fileno)
            self._app.exit()
            return
        if self._flush_timer:
            self._flush_timer.cancel()
        tokens = self._tokenizer.feed(data)
        if ANSWER in tokens:
            LINK.answered()
        if keys := [token for token in tokens if token != ANSWER]:
            self._take_input(keys)
        if (patience := self._tokenizer.patience) is not None:
            self._flush_timer = self._loop.call_later(patience, self._flush)

    def _flush(self) -> None:
        self._take_input(self._tokenizer.flush())


class QuietApp(App[None], inherit_bindings=False):
    """Hands its caller the error that ended it. Textual would print every variable's value."""

    crash: Exception | None = None

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or getattr(error, "error", None) or error  # A worker wraps its own.
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        pass


@contextmanager
def terminal_lent(app: App[Any]) -> Iterator[None]:
    """Let another program have the terminal. After an error, Textual would not take it back."""
    failure = None
    with app.suspend():
        try:
            yield
        except Exception as error:
            failure = error
    if failure:
        raise failure


def write_to_terminal(app: App[Any], sequence: str) -> None:
    if app._driver:
        app._driver.write(sequence)


def place_cursor(app: App[Any], at: Offset | None) -> None:
    """Show the terminal's own cursor, where input methods open their windows too; or hide it."""
    driver = app._driver
    if not isinstance(driver, TerminalDriver):
        return
    if at is not None and not (driver.output.cursor_shown and at == app.cursor_position):
        driver.output.cursor_shown, app.cursor_position = True, at
        driver.write(f"\x1b[{at.y + 1};{at.x + 1}H")
    elif at is None and driver.output.cursor_shown:
        driver.output.cursor_shown = False
        driver.write(HIDE_CURSOR)


def events_for(token: Token) -> list[Message]:
    """Return what Textual's widgets expect for a token."""
    if isinstance(token, Pasted):
        text = token.text.encode(errors="surrogateescape").decode(errors="replace")
        return [events.Paste(text.replace("\r\n", "\n").replace("\r", "\n"))]
    if key := decode_key(token):
        return [key_event(key)]
    # Mouse, focus and the terminal's replies. A parser is never reused: after a sequence that
    # it does not know, it would hand the bytes back as keys.
    return [event for event in XTermParser().feed(token) if not isinstance(event, events.Key)]


def key_event(key: Keystroke) -> events.Key:
    character = key.name if len(key.name) == 1 else None
    name = _character_to_key(character) if character else key.name
    typed = character if character and character.isprintable() and not key.modifiers else None
    return events.Key(str(key._replace(name=name)), typed)


def key_written(event: events.Key) -> str:
    """Return a key event as the action table spells it."""
    if event.is_printable and event.character and event.character != " ":
        return event.character
    *held, name = event.key.split("+")
    character = key_to_character(name)
    return "+".join(
        [*held, character if character and character > " " and character != "\x7f" else name]
    )
