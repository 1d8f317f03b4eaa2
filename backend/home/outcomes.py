"""What a background supervisor did with each wake, and its latch. Read only."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from backend.home.fields import parse_epoch, parse_fields
from backend.home.paths import Home


class Outcome(NamedTuple):
    seq: int
    at: int | None
    task: str
    summary: str
    for_captain: bool


class Latch(NamedTuple):
    key: str
    tripped: bool


def outcomes_path(home: Home) -> Path:
    """Return the append-only store, or the copy of its newest rows where there is only that."""
    store = home.state / "branch-outcomes.jsonl"
    return store if os.path.lexists(store) else home.state / ".branch-outcomes-tail.jsonl"


def latch_path(home: Home) -> Path:
    return home.state / ".supervision-host-health"


def parse_outcome(line: str) -> Outcome | None:
    """Return None for a row that is silent, torn or not an outcome."""
    try:
        row = json.loads(line)
        seq, task, summary, verdict = row["seq"], row["task"], row["summary"], row["verdict"]
    except ValueError, LookupError, TypeError, RecursionError:
        return None
    if type(seq) is not int or row.get("silent") is True:
        return None
    at = parse_epoch(str(row.get("epoch")))
    return Outcome(seq, at, str(task), str(summary), verdict != "routine")


def parse_latch(text: str) -> Latch:
    fields = parse_fields(text)
    return Latch(fields.get("key", ""), bool(parse_epoch(fields.get("cooldown", ""))))
