"""``data/backlog.md``: work in flight, queued and done, and what is held for the captain."""

import re
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from backend.core.errors import Unreadable
from backend.home.backlog_row import Row, parse_row
from backend.home.capabilities import Rules

SECTIONS = {"in flight": "in_flight", "queued": "queued", "done": "done"}
HOLD_AGES_AFTER_DAYS = 14
MAX_LINES = 50_000

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
HOLD_SET = "Captain hold set:"
# Editing one row of a long backlog parses that row alone.
_parse_row = lru_cache(maxsize=1 << 14)(parse_row)


def parse_backlog(text: str) -> tuple[Row, ...]:
    if text.count("\n") > MAX_LINES:
        raise Unreadable(Path("data/backlog.md"), f"has over {MAX_LINES:,} lines; archive Done")
    rows: list[Row] = []
    bodies: list[list[str]] = []
    numbers: list[int] = []
    state = None
    for number, line in enumerate(text.split("\n")):
        if line.startswith("##") and line[2:3].isspace():
            state = section_named(line)
        elif state is None or not line.strip():
            continue
        elif line[0].isspace() and rows and rows[-1].id:
            bodies[-1].append(line.strip())
        else:
            rows.append(_parse_row(line, state))
            bodies.append([])
            numbers.append(number)
    finished = {row.id for row in rows} - {row.id for row in rows if row.state != "done"}
    return tuple(
        row._replace(
            line=number,
            body_lines=tuple(body),
            unresolved_blocker_ids=tuple(id_ for id_ in row.blocked_by_ids if id_ not in finished),
        )
        for row, body, number in zip(rows, bodies, numbers, strict=True)
    )


def section_named(heading: str) -> str | None:
    return SECTIONS.get(" ".join(heading.lstrip("#").lower().replace("-", " ").split()))


def as_of(rows: Sequence[Row], now: float, rules: Rules) -> tuple[Row, ...]:
    """Return the rows with ``captain_actionable`` set for this day."""
    return tuple(
        row._replace(captain_actionable=True) if hold_bucket(row, now, rules) == "live" else row
        for row in rows
    )


def hold_bucket(row: Row, now: float, rules: Rules) -> str:
    """Return live, blocked, dated or aged for a captain hold; empty for any other row."""
    states = ("queued", "in_flight") if rules.hold_buckets else ("queued",)
    if row.hold_kind != "captain" or not row.hold_reason or row.state not in states:
        return ""
    if row.unresolved_blocker_ids:
        return "blocked"
    # A date that we cannot read must not hide the question.
    if _DATE.match(row.hold_until):
        return "dated" if row.hold_until > utc_date(now) else "live"
    set_on = held_since(row)
    aged = rules.hold_buckets and "" < set_on <= utc_date(now - HOLD_AGES_AFTER_DAYS * 86400)
    return "aged" if aged else "live"


def held_since(row: Row) -> str:
    """Return the date on which a hold was set, or empty."""
    stated = next((line for line in row.body_lines if line.startswith(HOLD_SET)), row.since)
    return date[0] if (date := _DATE.search(stated)) else ""


def utc_date(epoch: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(epoch))
