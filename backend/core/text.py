"""Making text from agents and files safe to print."""

import re

INVISIBLE_MARK = "\u2063"
"""Shows that a program wrote a message: it is on no keyboard."""
ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Controls, lone surrogates, and the marks that reorder text on a bidirectional terminal.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Return ``text`` with nothing that a terminal would obey. Tabs and newlines stay."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("", ESCAPE_SEQUENCE.sub("", text))


def visible(text: str) -> str:
    """Return ``text`` safe to print, with a picture of each control, for text under review."""

    def picture(found: re.Match[str]) -> str:
        code = ord(found[0])
        return chr(0x2400 + code) if code < 0x20 else f"<U+{code:04X}>"

    return _UNPRINTABLE.sub(picture, text)


def one_line(text: str) -> str:
    """Return ``text`` safe to print, with each run of white space as one space."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(plain(text).split())


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return "1 task" or "3 tasks"."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
