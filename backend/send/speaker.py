"""Who runs a command, and the text that they gave it."""

import os
import sys
from collections.abc import Sequence

from backend.send.marker import MAX_MESSAGE_BYTES


def speaking_agent() -> str:
    """Return the agent of an own home that this process belongs to; empty for the captain."""
    return os.environ.get("COCKPIT_AGENT", "")


def given_text(words: Sequence[str]) -> str:
    """Return a command's words as one text, or for ``-`` its input less the last line end."""
    if list(words) != ["-"]:
        return " ".join(words)
    # Enough to tell that it is too large, even if every line ends in CRLF.
    data = sys.stdin.buffer.read(2 * MAX_MESSAGE_BYTES + 8)
    return data.decode("utf-8-sig", "surrogateescape").removesuffix("\n").removesuffix("\r")
