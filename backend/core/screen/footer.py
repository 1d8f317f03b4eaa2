"""Whether a screen shows a harness's busy line."""

import re
from collections.abc import Iterable, Sequence

from backend.core.harnesses import Harness
from backend.core.text import plain

FOOTER_ROWS = 12


def footer_rows(rows: Sequence[str]) -> list[str]:
    """Return the last non-blank rows of a screen, without colours."""
    found: list[str] = []
    for row in reversed(rows):
        if text := plain(row).rstrip():
            found.append(text)
            if len(found) == FOOTER_ROWS:
                break
    return found[::-1]


def shows_busy(rows: Sequence[str], harnesses: Iterable[Harness]) -> bool:
    footer = "\n".join(footer_rows(rows))
    flags = re.IGNORECASE | re.MULTILINE
    return any(harness.busy and re.search(harness.busy, footer, flags) for harness in harnesses)
