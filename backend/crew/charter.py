"""The first mate's charter: ``AGENTS.md`` in the home."""

import re
from pathlib import Path

from backend.core.files import read_text
from backend.home.paths import Home

CHARTER = "AGENTS.md"
MAX_WORDS = 9000
"""Past this, ``doctor`` warns: the first mate reads all of it in every session."""

_LOCAL_PART = re.compile(r"<!-- local -->.*?<!-- /local -->\n*", re.DOTALL)


def shipped_text(name: str) -> str:
    return (Path(__file__).parent / "texts" / name).read_text(encoding="utf-8")


def shipped_charter() -> str:
    return shipped_text("charter.md")


def read_charter(home: Home) -> str:
    return read_text(home.root / CHARTER) or ""


def charter_words(home: Home) -> int:
    return len(read_charter(home).split())


def portable(charter: str) -> str:
    """Return a charter for a hosted bot, which has none of our commands, files or panes."""
    return f"{_LOCAL_PART.sub('', charter).rstrip()}\n\n{shipped_text('portable.md')}"
