"""Each kind of record as an entry of the log, and an entry as a line of text."""

import re
import time
from collections.abc import Iterable, Iterator

from backend.core.text import one_line
from backend.fleet.snapshot import FIRST_MATE, Entry
from backend.home.fields import parse_epoch
from backend.home.inbox import Note
from backend.home.outcomes import parse_outcome
from backend.home.status_line import REPLY_KEY_PREFIX, VERBS, parse_event
from backend.home.tail import Tail, lines_forward
from backend.home.wakes import Wake

GREY_KINDS = ("outcome", "escalation", "latch", "wake", "gap")
"""Kinds that are the machinery's words, and no agent's."""

_KIND_OF_VERB = {
    **{verb: verb for verb in VERBS},
    "needs-decision": "decision",
    "captain-held": "held",
    "note": "status",
}
# Progress that holds any of this is more than routine, whatever its verb says.
# For lower-case text. Each choice starts with a plain character, which makes the search quick.
_NOT_ROUTINE = re.compile(
    r"\?(?!\w)|？(?!\w)|/pull/\d|corr=|pr ready|captain\b(?<!\wcaptain)|failed\b(?<!\wfailed)"
)
_STATE_FOLDER = re.compile(r"(?<!\S)/\S{0,1000}/state/")
_WAKE_TASK = re.compile(r"(?:.*:fm-)?([^/:]+?)(?:\.status|\.turn-ended)?")


def status_entries(task: str, tail: Tail, stamped: bool, *, live: bool = False) -> Iterator[Entry]:
    """Yield a log's new lines. Its time is that of its last line; if ``live``, of all of them."""
    for block in tail:
        last = block.start + block.data.rstrip().rfind(b"\n") + 1 if block.end == tail.size else -1
        for offset, line in lines_forward(block):
            event = parse_event(line, stamped=stamped)
            at: float | None = event.at
            if at is None and (live or (offset == last and "[at=" not in line)):
                at = tail.modified
            kind = _KIND_OF_VERB.get(event.verb, "status")
            key = "" if event.key in ("default", None) else event.key or ""
            routine = kind == "working" and not _NOT_ROUTINE.search(line.lower())
            routine = routine or (kind == "resolved" and key.startswith(REPLY_KEY_PREFIX))
            text = one_line(event.note if event.verb in VERBS else line)
            yield Entry(f"status/{task}/{offset}", at, task, kind, text, routine, key)


def outcome_entries(tail: Tail) -> Iterator[Entry]:
    for block in tail:
        for _, line in lines_forward(block):
            if outcome := parse_outcome(line):
                kind = "escalation" if outcome.for_captain else "outcome"
                task, text = one_line(outcome.task), one_line(outcome.summary)
                seq = str(outcome.seq)
                yield Entry(f"outcome/{seq}/{outcome.at}", outcome.at, task, kind, text, key=seq)


def latch_entry(tripped: bool, at: float | None) -> Entry:
    text = (
        "background supervision has paused after repeated errors; wakes go to the first mate"
        if tripped
        else "background supervision has recovered"
    )
    return Entry(f"latch/{tripped}/{at}", at, "", "latch", text)


def wake_entries(wakes: Iterable[Wake]) -> Iterator[Entry]:
    for wake in wakes:
        named = _WAKE_TASK.fullmatch(wake.key[:300]) if wake.kind in ("signal", "stale") else None
        task, at = one_line(named[1]) if named else "", parse_epoch(wake.epoch)
        text = _STATE_FOLDER.sub("", one_line(wake.payload))
        yield Entry(f"wake/{wake.epoch}/{wake.seq}", at, task, "wake", text, True)


def note_entries(notes: Iterable[Note]) -> Iterator[Entry]:
    for note in notes:
        yield Entry(f"note/{note.id}", note.at or None, FIRST_MATE, "note", one_line(note.body))
        if note.reply is not None:
            yield Entry(f"reply/{note.id}", None, FIRST_MATE, "reply", one_line(note.reply))


def entry_text(entry: Entry) -> str:
    """Return an entry in words, without its time."""
    if entry.kind == "outcome":
        return f"⛵ {entry.task}: {entry.text}"
    if entry.kind == "escalation":
        return f"⚓ [seq {entry.key}] {entry.task}: {entry.text}"
    if entry.kind == "latch":
        return f"⛵ {entry.text}"
    if entry.kind in ("note", "message"):
        return f"{entry.kind} to {entry.task}: {entry.text}"
    if entry.kind == "gap":
        return f"not shown: {entry.text}"
    kind, key = "" if entry.kind == "status" else f" {entry.kind}", entry.key and f" [{entry.key}]"
    return f"{entry.task}{kind}{key}: {entry.text}".lstrip()


def entry_time(entry: Entry) -> str:
    """Return an entry's local date and time; as many spaces if that is not known."""
    if entry.at is None:
        return " " * 19
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.at))
