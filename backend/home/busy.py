"""``state/<id>.busy-state``: what a harness's hooks say about its turn."""

import re
from typing import NamedTuple

from backend.core.harnesses import harness_named
from backend.home.fields import parse_epoch

_TOKEN = re.compile(r"[A-Za-z0-9._-]+")
_FIELDS = {"gen", "seq", "state", "source", "event", "ts"}
_OWN_SOURCES = ("fm-spawn", "fm-interrupt", "fm-recovery")


class Verdict(NamedTuple):
    state: str
    """``busy``, ``idle`` or ``unknown``."""
    source: str
    at: int | None = None

    def __str__(self) -> str:
        return f"{self.state} {self.source}"


def parse_busy(record: str) -> dict[str, str] | None:
    """Return the record's fields, or None unless it is exactly one valid, finished line."""
    version, *words = record.split() or [""]
    fields = dict(word.partition("=")[::2] for word in words)
    valid = (
        version == "v1"
        and record.find("\n") == len(record) - 1
        and fields.keys() == _FIELDS
        and all(map(_TOKEN.fullmatch, fields.values()))
        and fields["state"] in ("busy", "idle", "unknown")
        and None not in (parse_epoch(fields["seq"]), parse_epoch(fields["ts"]))
    )
    return fields if valid else None


def busy_verdict(harness: str, record: str | None, generation: str | None) -> Verdict:
    """Judge the text of ``<id>.busy-state`` against that of ``<id>.busy-gen``."""
    for unverified in ("codex", "kimi"):
        if harness.startswith(unverified):
            return Verdict("unknown", f"{unverified}-unverified")
    if harness.startswith("cursor"):
        return Verdict("unknown", "cursor-transcript")
    if record is None:
        return Verdict("unknown", "muse-session-log" if harness.startswith("muse") else "missing")
    fields = parse_busy(record)
    if fields is None or not generation:
        return Verdict("unknown", "malformed")
    if fields["gen"] != generation.strip():
        return Verdict("unknown", "gen-mismatch")
    hook = harness_named(harness).busy_source
    if not hook or fields["source"] not in (hook, *_OWN_SOURCES):
        return Verdict("unknown", "source-mismatch")
    return Verdict(fields["state"], fields["source"], int(fields["ts"]))
