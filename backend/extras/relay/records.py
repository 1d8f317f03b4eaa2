"""Relay's files under ``state/``: mentions, what is known of each, and previews."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from backend.core.errors import Unreadable, UsageError
from backend.core.files import list_names, read_text, write_atomically
from backend.home.paths import Home

INBOX, CONTEXT, OUTBOX = "x-inbox", "x-context", "x-outbox"
REQUEST_ID = re.compile(r"(?!.*\.offered$)[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}")


class Context(NamedTuple):
    request_id: str
    platform: str = ""
    reply_max_chars: int = 0
    recorded_at: int = 0
    answer: str = ""
    """Empty, ``posting``, ``answered`` or ``dismissed``."""
    followups: int = 0
    """Counted here, so that neither a second task nor a new link gets a fresh allowance."""


def record_path(home: Home, folder: str, request_id: str, suffix: str = ".json") -> Path:
    if not REQUEST_ID.fullmatch(request_id):
        raise UsageError(f"{request_id!r} is not a mention's id; cockpit relay status lists them")
    return home.state / folder / f"{request_id}{suffix}"


def offered_path(home: Home, request_id: str) -> Path:
    return record_path(home, CONTEXT, request_id, ".offered.json")


def error_path(home: Home) -> Path:
    return home.state / "x-poll.error"


def ids_in(home: Home, folder: str) -> list[str]:
    stems = (name[:-5] for name in list_names(home.state / folder) if name.endswith(".json"))
    return sorted(filter(REQUEST_ID.fullmatch, stems))


def read_json(path: Path) -> dict[str, Any] | None:
    if (text := read_text(path)) is None:
        return None
    try:
        record = json.loads(text)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise Unreadable(path, "is not a JSON object")
    return record


def write_json(path: Path, record: Mapping[str, object]) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(path, json.dumps(record) + "\n")


def read_context(home: Home, request_id: str) -> Context | None:
    if (record := read_json(record_path(home, CONTEXT, request_id))) is None:
        return None
    defaults = Context._field_defaults
    known = {k: record[k] for k in defaults if type(record.get(k)) is type(defaults[k])}
    return Context(request_id, **known)


def save_context(home: Home, context: Context) -> Context:
    write_json(record_path(home, CONTEXT, context.request_id), context._asdict())
    return context
