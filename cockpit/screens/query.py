"""One line of typed text, for filtering and searching."""

from backend.core.text import one_line
from cockpit.paint.lines import REVERSE, Line, cut, span, text_width

_MAX_CHARS = 500


def edited(text: str, key: str) -> str:
    """Return the text after a key. A key that does not edit leaves it as it was."""
    if key in ("backspace", "ctrl+h"):
        return text[:-1]
    if key in ("ctrl+w", "alt+backspace", "ctrl+backspace"):
        return text[: text.rstrip().rfind(" ") + 1]
    if key == "ctrl+u":
        return ""
    return (text + (" " if key == "space" else key if len(key) == 1 else ""))[:_MAX_CHARS]


def pasted(text: str, paste: str) -> str:
    return (text + one_line(paste[:_MAX_CHARS]))[:_MAX_CHARS]


def query_line(text: str, width: int, prompt: str = "›", placeholder: str = "") -> Line:
    size = text_width(text)
    typed = cut((span(text),), max(0, size - width + 4), size)
    hint = () if text else (span(f" {placeholder}", "muted"),)
    return (span(f"{prompt} ", "accent"), *typed, span(" ", "text", REVERSE), *hint)
