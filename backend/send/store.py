"""The private JSON files that drafts, orders and unsent reports are kept in."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backend.core.errors import Unreadable
from backend.core.files import list_names, read_text
from backend.core.settings import write_private

VERSION = 1


def save(path: Path, values: Mapping[str, object], *, durable: bool = True) -> None:
    write_private(path, json.dumps({"v": VERSION, **values}), durable=durable)


def load(path: Path) -> dict[str, Any]:
    """Return a file's values; none if it is absent, damaged or from a later version."""
    try:
        values = json.loads(read_text(path) or "{}")
    except Unreadable, ValueError:
        return {}
    return values if isinstance(values, dict) and values.pop("v", None) == VERSION else {}


def stored_names(folder: Path) -> list[str]:
    """Return a folder's names in order, without files that are still being written."""
    return sorted(name for name in list_names(folder) if not name.startswith("."))
