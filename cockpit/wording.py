"""The captain's words for times, states and warnings, shared by the app and the commands."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import humanize

from backend.core.text import counted
from backend.fleet.snapshot import Entry, Request, Snapshot, Task
from backend.home.status_line import REPLY_KEY_PREFIX

if TYPE_CHECKING:
    from backend.fleet.recap import Recap


class Mark(NamedTuple):
    """A state is always a glyph, a word and a colour."""

    glyph: str
    word: str
    role: str


CONDITIONS = {
    "decision": Mark("?", "decision", "attention"),
    "blocked": Mark("!", "blocked", "danger"),
    "failed": Mark("✗", "failed", "danger"),
    "ready": Mark("✓", "PR ready", "success"),
    "done": Mark("✓", "done", "success"),
    "landed": Mark("✓", "landed", "muted"),
    "working": Mark("●", "working", "working"),
    "paused": Mark("‖", "paused", "muted"),
    "dialog": Mark("?", "at dialog", "attention"),
    "asks": Mark("?", "asks", "attention"),
    "stuck": Mark("!", "stuck", "attention"),
    "gate": Mark("◇", "at gate", "attention"),
    "idle": Mark("○", "idle", "muted"),
    "exited": Mark("×", "exited", "danger"),
    "gone": Mark("×", "gone", "danger"),
    "unknown": Mark("◌", "unknown", "muted"),
}
NEEDS = {
    "decision": CONDITIONS["decision"],
    "blocked": CONDITIONS["blocked"],
    "failed": CONDITIONS["failed"],
    "hold": Mark("◆", "held", "attention"),
    "pr_ready": Mark("✓", "ready", "success"),
    "overdue": Mark("◷", "overdue", "attention"),
    "dead": Mark("×", "dead", "danger"),
    "dialog": CONDITIONS["dialog"],
    "asks": CONDITIONS["asks"],
    "stuck": CONDITIONS["stuck"],
    "unheard": Mark("◷", "unheard", "attention"),
}
RECEIPTS = {
    word: Mark(glyph, word, role)
    for glyph, role, words in (
        ("…", "muted", ("sending", "queued")),
        ("✓", "success", ("delivered", "read", "picked up")),
        ("←", "success", ("answered", "replied")),
        ("?", "attention", ("unconfirmed", "not announced")),
        ("✗", "danger", ("not sent",)),
    )
    for word in words
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PHASES = {
    "awaiting_report": "awaiting",
    "delivery_unknown": "unconfirmed",
    "recovery_sending": "asking again",
    "recovery_sent": "asked again",
    "recovery_failed": "retry failed",
    "recovery_unknown": "retry unsure",
}


def ago(since: float, now: float) -> str:
    """Return "4 minutes ago"."""
    return "just now" if now - since < 1 else f"{_duration(now - since)} ago"


def age(since: float | None, now: float) -> str:
    """Return "4m", or nothing for a time that is not known."""
    return "" if since is None else _abbreviated(_duration(now - since))


def _duration(seconds: float) -> str:
    whole = min(max(0, int(seconds)), 10**10)
    return _humanized(whole if whole < 60 else whole - whole % 60)


@lru_cache(maxsize=1024)
def _humanized(seconds: int) -> str:
    return humanize.naturaldelta(seconds, months=False)


def _abbreviated(duration: str) -> str:
    count, unit = duration.split()[:2]
    return "now" if unit == "moment" else (count if count[0].isdigit() else "1") + unit[0]


def days_ahead(words: str, today: date) -> int | None:
    """Return the days until "tomorrow", "fri", "3d" or "2 weeks"; None for anything else."""
    words = words.strip().lower()
    if span := re.fullmatch(r"([1-9]\d{0,2}) ?(?:d|days?|(w)|(w)eeks?)", words):
        return int(span[1]) * (7 if span[2] or span[3] else 1)
    named = [n for n, day in enumerate(_WEEKDAYS) if len(words) > 2 and day.startswith(words)]
    return (named[0] - today.weekday() - 1) % 7 + 1 if named else {"tomorrow": 1}.get(words)


def pr_label(url: str) -> str:
    number = re.search(r"/(?:pull|merge_requests)/(\d+)", url)
    return f"PR #{number[1]}" if number else "PR" if url.startswith("http") else url


def short_path(path: Path) -> str:
    home = Path.home()
    return str(Path("~") / path.relative_to(home)) if path.is_relative_to(home) else str(path)


def latest_note(task: Task) -> str:
    if task.current.source == "run-step" and not task.decisions:
        return task.current.detail
    event = task.decisions[-1] if task.decisions else task.log.last
    if (event.key or "").startswith(REPLY_KEY_PREFIX):
        event = event if task.decisions else task.log.declared
        if request := event.note.partition(" request=")[2]:
            return f"no reply to: {request}"
    note = event.raw if event.note.startswith("//") else event.note  # A URL's colon is no verb's.
    return re.sub(r"^corr=[0-9a-f]{16}\s*", "", note)


def request_phase(request: Request) -> str:
    record = request.record
    if not request.open:
        return "replied"
    if record.phase == "awaiting_report" and record.epoch("delivered") is None:
        return "unconfirmed"
    return _PHASES.get(record.phase, record.phase)


def recap_parts(recap: Recap) -> list[tuple[str, str, tuple[Entry, ...]]]:
    """Return the word, role and entries of each part of a summary that has any."""
    parts = (
        ("asked", "attention", recap.asked),
        ("failed", "danger", recap.failed),
        ("finished", "success", recap.finished),
        ("settled", "muted", recap.answered),
    )
    return [part for part in parts if part[2]]


def watcher_alarm(snapshot: Snapshot, now: float) -> tuple[str, str]:
    """Return what is wrong with a watcher that is down, and how to mend it."""
    watcher = snapshot.watcher
    if snapshot.tasks:
        stake = f"{counted(len(snapshot.tasks), 'task')} in flight"
    elif snapshot.event_sources:
        stake = counted(len(snapshot.event_sources), "event source")
    else:
        stake = "checks are armed"
    beat = "never" if watcher.beat is None else ago(watcher.beat, now)
    facts = f"{stake} · last beat {beat} · grace {watcher.grace}s"
    if watcher.reason == "no-watcher":
        facts = f"no process · {facts}"
    if snapshot.home.own:
        return facts, "Run cockpit up."
    if snapshot.first_mate.lock != "live":
        return facts, "Start the first mate."
    return facts, "Ask the first mate to restart it."
