"""One line of a status log: ``verb [tag]...: note``."""

import re
from typing import NamedTuple

OPENING = ("needs-decision", "blocked")
CLOSING = ("resolved", "captain-held")
FINISHING = ("done", "failed")
VERBS = (*OPENING, *CLOSING, *FINISHING, "working", "paused", "note")
KEY = re.compile(r"[A-Za-z0-9._-]+")
REPLY_KEY_PREFIX = "pending-reply-"

_KEY_TAG = re.compile(r"\[key=([^\]]*)\]")
_TIME_TAG = re.compile(r"\[at=([^\]]{0,64})\]")
_EPOCH = re.compile(r"[1-9][0-9]{0,11}")
_CORR_WORDS = re.compile(r"(?:\s+corr=[0-9a-fA-F]{16})+$")
_OLD_PHRASES = "PR ready|checks green|ready in branch|merged"
_RELEVANT = re.compile(rf"(?:done|needs-decision|blocked|failed):|{_OLD_PHRASES}", re.IGNORECASE)
_UNKNOWN_EVENT = re.compile(rf"\s*(?:[a-z][a-z-]*(?: ?\[[^\]]*\])*:(?!//)|{_OLD_PHRASES})")


class Event(NamedTuple):
    verb: str = ""
    note: str = ""
    key: str | None = "default"
    """None when the line names a key that is not valid."""
    raw: str = ""
    at: int | None = None
    """The time that the line itself gives."""
    offset: int = -1
    """Where the line starts in its log."""

    @property
    def captain_relevant(self) -> bool:
        if self.verb in (*CLOSING, "working", "paused"):
            return False
        return self.verb in (*OPENING, *FINISHING) or bool(_RELEVANT.search(self.raw))

    @property
    def is_prose(self) -> bool:
        """Whether the line only continues the event above it."""
        return self.verb not in VERBS and not _UNKNOWN_EVENT.match(self.raw)

    @property
    def moves_its_key(self) -> bool:
        """Whether the line opens or closes a decision. Reply keys obey only their own notes."""
        if self.key is None or self.verb not in (*OPENING, *CLOSING):
            return False
        own_note = self.note.startswith(REPLY_KEY_PREFIX) and ":" in self.note
        return own_note or not self.key.startswith(REPLY_KEY_PREFIX)


def parse_event(raw: str, *, stamped: bool = False, offset: int = -1) -> Event:
    if "[" not in raw and "corr=" not in raw:  # Most lines, and a long log has millions.
        head, colon, note = raw.partition(":")
        return Event(head.strip(), note.lstrip() if colon else raw, "default", raw, None, offset)
    line, stamps = _without_time_tags(raw) if "[at=" in raw else (raw, [])
    at = int(stamps[0]) if len(stamps) == 1 and _EPOCH.fullmatch(stamps[0]) else None
    head, colon, note = (line if stamped else raw).partition(":")
    verb = head.partition("[")[0].strip()
    if stamped and "corr=" in verb:
        verb = _CORR_WORDS.sub("", " ".join(verb.split()))
    note = note.lstrip() if colon else raw
    tag = _KEY_TAG.search(head, 0, head.rfind("]") + 1)  # Or each unclosed tag is read to the end.
    if not tag and colon and (tag := _KEY_TAG.match(note)) and KEY.fullmatch(tag[1]):
        note = note[tag.end() :].lstrip()
    key = (tag[1] if KEY.fullmatch(tag[1]) else None) if tag else "default"
    return Event(verb, note, key, raw, at, offset)


def format_event(verb: str, note: str, *, key: str = "", at: int | None = None) -> str:
    tags = (f" [key={key}]" if key else "") + (f" [at={at}]" if at else "")
    return f"{verb}{tags}: {note.translate({9: ' ', 10: ' ', 13: ' '})}"


def _without_time_tags(line: str) -> tuple[str, list[str]]:
    """Remove the time tags before the first colon. A bad one, ``[at=09:15]``, holds a colon."""
    kept, stamps, position = [], [], 0
    for tag in _TIME_TAG.finditer(line):
        before = line[position : tag.start()]
        if ":" in before:
            break
        kept.append(before)
        stamps.append(tag[1])
        position = tag.end()
    return "".join(kept) + line[position:], stamps
