"""Who is speaking: the mark on a message to a worker, and the text that can carry one."""

import re

from backend.core.harnesses import harness_named
from backend.core.text import INVISIBLE_MARK

LABEL = "[fm-from-firstmate]"
SEPARATOR = INVISIBLE_MARK
MARK = LABEL + SEPARATOR
MAX_MESSAGE_BYTES = 1 << 20
MAX_MESSAGE_LINES = 100_000
"""Pi overflows its stack and exits on drawing a message that is much longer."""

_LEADING_CORR = re.compile(r"^corr=[0-9a-fA-F]{16} *\t*")
_ANY_CORR = re.compile(r"corr=([0-9a-fA-F]{16})")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def is_command(text: str, harness: str) -> bool:
    """Whether the harness would take ``text`` as a command, which any prefix turns into prose."""
    return text.startswith(tuple(harness_named(harness).sigils))


def mark_steer(text: str, harness: str) -> str:
    """Return what a crewmate or scout is sent."""
    already = text.startswith(MARK) and text != MARK
    return text if already or is_command(text, harness) else MARK + text


def mark_request(text: str, corr: str) -> str:
    """Return what a secondmate is sent."""
    return f"{MARK}corr={corr} {unmarked(text)}"


def unmarked(text: str) -> str:
    return _LEADING_CORR.sub("", text.removeprefix(MARK))


def corr_in(text: str) -> str:
    """Return the first correlation id that ``text`` names, or empty."""
    return found[1].lower() if (found := _ANY_CORR.search(text)) else ""


def with_newlines(text: str) -> str:
    """Return ``text`` with LF line ends. A carriage return would press Enter half-way."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def why_not_text(text: str, limit: int = MAX_MESSAGE_BYTES) -> str:
    """Return why ``text`` cannot be sent to anybody, or empty."""
    if not text.replace(MARK, "").strip():
        return "the text is empty"
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
        return f"the text is over {size}; put it in a file and send the path"
    if text.count("\n") > MAX_MESSAGE_LINES:
        return f"the text is over {MAX_MESSAGE_LINES:,} lines; put it in a file and send the path"
    if found := _NOT_TEXT.search(text):
        if found[0] >= "\ud800":
            return "the text is not valid UTF-8"
        return f"the text holds control character U+{ord(found[0]):04X}, which would act as a key"
    return ""
