"""Printing rows for a person: in colour and cut to the width on a terminal, plain in a pipe."""

import os
import shutil
import sys
import unicodedata
from contextlib import suppress

from backend.core.errors import CockpitError
from backend.core.settings import load_settings
from backend.core.text import plain
from cockpit.paint.glyphs import TO_ASCII

Piece = tuple[str, str]
"""Text, and the role that colours it."""

# The terminal's own palette, which suits its background whatever the app's theme is.
_CODES = {
    "strong": "1",
    "muted": "2",
    "danger": "31",
    "success": "32",
    "attention": "33",
    "accent": "1;34",
    "working": "36",
    "alarm": "1;7;31",
}


class Ink:
    def __init__(self, *, despite_settings: bool = False) -> None:
        """``despite_settings`` is for the command that reports what is wrong with them."""
        terminal = sys.stdout.isatty()
        dumb = os.environ.get("TERM") == "dumb"
        self._colour = terminal and not dumb and not os.environ.get("NO_COLOR")
        self._width = shutil.get_terminal_size().columns if terminal else 0
        self._ascii = False
        with suppress(*[CockpitError] * despite_settings):
            self._ascii = load_settings().ascii

    def row(self, *pieces: Piece, cut: bool = False) -> None:
        """Print one row. With ``cut``, what does not fit the terminal gives way to an ellipsis."""
        room, shown = self._width if cut and self._width else None, []
        for written, role in pieces:
            text = plain(written).replace("\n", " ").replace("\t", " ")
            if room is not None:
                text, room = _fitted(text, room)
            text = text.translate(TO_ASCII) if self._ascii else text
            code = _CODES.get(role) if self._colour and text.strip() else None
            shown.append(f"\x1b[{code}m{text}\x1b[0m" if code else text)
        print("".join(shown).rstrip())


def _fitted(text: str, room: int) -> tuple[str, int]:
    """Return what fits of ``text``, and the room that is left."""
    for index, character in enumerate(text):
        wide = unicodedata.east_asian_width(character) in "WF"
        cells = 0 if unicodedata.combining(character) else 1 + wide
        if cells >= room:
            return text[:index] + "…" * (room > 0), 0
        room -= cells
    return text, room
