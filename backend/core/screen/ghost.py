"""Telling typed text from the dim hints and suggestions that a harness draws in its composer."""

import re

from backend.core.text import ESCAPE_SEQUENCE

_STYLE = re.compile(r"\x1b\[([0-9;:]*)m")
_DARK_BELOW = 128


def without_styles(row: str) -> str:
    """Return a row's text, with a space for the no-break space that Claude's prompt ends in."""
    return (ESCAPE_SEQUENCE.sub("", row) if "\x1b" in row else row).replace("\xa0", " ")


def without_ghosts(row: str) -> str:
    """Return the same, with a space for each character that is dim or in a dark true colour."""
    pieces = _STYLE.split(row)
    dim = dark = False
    kept = [without_styles(pieces[0])]
    for style, styled in zip(pieces[1::2], pieces[2::2], strict=True):
        dim, dark = _restyled(style, dim, dark)
        text = without_styles(styled)
        kept.append(" " * len(text) if dim or dark else text)
    return "".join(kept)


def _restyled(style: str, dim: bool, dark: bool) -> tuple[bool, bool]:
    codes = iter(style.split(";"))
    for written in codes:
        code, *arguments = written.split(":")
        number = int(code[:4] or 0)
        if number in (38, 48, 58):
            if not arguments:
                space = next(codes, "")
                arguments = [space, *(next(codes, "") for _ in range(3 if space == "2" else 1))]
            if number == 38:
                dark = arguments[0] == "2" and len(arguments) > 3 and _is_dark(arguments[-3:])
        elif number == 0:
            dim = dark = False
        elif number in (2, 22):
            dim = number == 2
        elif 30 <= number <= 39 or 90 <= number <= 97:
            dark = False
    return dim, dark


def _is_dark(channels: list[str]) -> bool:
    red, green, blue = (int(channel.partition(":")[0][:4] or 0) for channel in channels)
    return 0.299 * red + 0.587 * green + 0.114 * blue < _DARK_BELOW
