"""The composer's text box."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.widgets import TextArea

from backend.core.text import plain
from backend.send.marker import MAX_MESSAGE_BYTES

_NEW_LINE = ("shift+enter", "alt+enter", "ctrl+j")


class Editor(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        ("alt+b", "cursor_word_left"),
        ("alt+f", "cursor_word_right"),
        ("alt+d", "delete_word_right"),
        ("alt+backspace", "delete_word_left"),
    ]

    def __init__(self, take_key: Callable[[str], bool], refuse: Callable[[str], None]) -> None:
        """``take_key`` is offered each key first, and says whether it took it."""
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self._take_key, self._refuse = take_key, refuse

    def replace_all(self, text: str) -> None:
        self.load_text(plain(text))
        self.move_cursor(self.document.end)

    @property
    def on_first_row(self) -> bool:
        return self.navigator.is_first_wrapped_line(self.cursor_location)

    @property
    def on_last_row(self) -> bool:
        return self.navigator.is_last_wrapped_line(self.cursor_location)

    def on_key(self, event: events.Key) -> None:
        if event.key in _NEW_LINE:
            self._put("\n")
        elif not self._take_key(event.key):
            return
        event.prevent_default()
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        if len(event.text) + len(self.text) > MAX_MESSAGE_BYTES:
            self._refuse(f"nothing was pasted: a message holds {MAX_MESSAGE_BYTES >> 20} MB")
        else:
            self._put(plain(event.text))

    def _put(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)
