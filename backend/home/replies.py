"""``state/pending-replies/<corr>``: one request to a secondmate that is owed a reply."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from backend.core.files import list_names, read_text, write_atomically
from backend.home.fields import format_fields, parse_epoch, parse_fields
from backend.home.paths import Home

CORR = re.compile(r"[0-9a-f]{16}")
GRACE_SECONDS = 120
AWAITING_PHASES = ("awaiting_report", "recovery_sending", "recovery_sent")

_FIELDS = """
    schema corr_id task_id parent_home parent_status parent_status_scan_signature request_summary
    created_epoch delivered_epoch phase turn_seen_busy request_turn_completed_epoch
    recovery_attempted_epoch recovery_sender_pid recovery_sender_identity recovery_sent_epoch
    recovery_delivery_outcome recovery_turn_seen_busy recovery_turn_completed_epoch
    escalated_epoch resolved_epoch resolved_via wrong_home_hits wrong_home_sightings
    wrong_home_scan_signature grace_secs
"""
_SUMMARY_CHARS = 120


class PendingReply(NamedTuple):
    fields: Mapping[str, str]

    @property
    def task_id(self) -> str:
        return self.fields.get("task_id", "")

    @property
    def phase(self) -> str:
        return self.fields.get("phase", "")

    @property
    def summary(self) -> str:
        return self.fields.get("request_summary", "")

    @property
    def grace(self) -> int:
        stated = parse_epoch(self.fields.get("grace_secs", ""))
        return GRACE_SECONDS if stated is None else stated

    def epoch(self, name: str) -> int | None:
        """Return a ``<name>_epoch`` field, such as ``created`` or ``delivered``."""
        return parse_epoch(self.fields.get(f"{name}_epoch", ""))


def replies_dir(home: Home) -> Path:
    return home.state / "pending-replies"


def parse_reply(text: str) -> PendingReply:
    reply = PendingReply(parse_fields(text))
    if not reply.task_id or not reply.phase:
        raise ValueError("has no task_id or no phase")
    return reply


def resolved_via(line: str) -> str:
    """Return how a status line answers a request: ``document``, ``helper`` or ``status``."""
    if re.search(r"report\.md|document|pointer", line) or "report" in line.partition("data/")[2]:
        return "document"
    return "helper" if "via-helper" in line or "fm-secondmate-report" in line else "status"


def new_corr() -> str:
    return os.urandom(8).hex()


def reply_ids(home: Home) -> list[str]:
    return list(filter(CORR.fullmatch, list_names(replies_dir(home))))


def read_reply(home: Home, corr: str) -> PendingReply | None:
    text = read_text(replies_dir(home) / corr) if CORR.fullmatch(corr) else None
    return None if text is None else PendingReply(parse_fields(text))


def request_summary(text: str) -> str:
    printable = re.sub(r"[^ -~]+", "", re.sub(r"[\t\r\n]", " ", text)).strip()
    summary = re.sub(r"^corr=[0-9a-fA-F]{16} *", "", printable)
    return summary if len(summary) <= _SUMMARY_CHARS else f"{summary[: _SUMMARY_CHARS - 3]}..."


def create_reply(home: Home, task_id: str, corr: str, text: str) -> None:
    """Record a request, and that its delivery is being attempted. Call it before sending."""
    now = int(time.time())
    fields = dict.fromkeys(_FIELDS.split(), "") | {
        "schema": "fm-pending-reply.v1",
        "corr_id": corr,
        "task_id": task_id,
        "parent_home": home.root,
        "parent_status": home.task_file(task_id, "status"),
        "request_summary": request_summary(text),
        "created_epoch": now,
        "phase": "awaiting_report",
        "turn_seen_busy": 0,
        "recovery_turn_seen_busy": 0,
        "wrong_home_hits": 0,
        "grace_secs": GRACE_SECONDS,
    }
    replies_dir(home).mkdir(mode=0o700, exist_ok=True)
    # In this order, because a watcher never escalates an undelivered record with no attempt.
    write_atomically(delivery_file(home, corr), f"attempted={now}\n")
    write_atomically(replies_dir(home) / corr, format_fields(fields))


def delivery_file(home: Home, corr: str) -> Path:
    """Return the file that holds ``attempted=`` or ``confirmed=`` until the record has a time."""
    return replies_dir(home) / f".delivery-confirmed-{corr}"


def reply_lock(home: Home, corr: str) -> AbstractContextManager[Path]:
    from backend.home.locks import locked  # Readers need none of it, and start faster without.

    return locked(home.state / f".pending-reply-{corr}.lock")


def write_reply(home: Home, corr: str, record: PendingReply, **changes: object) -> PendingReply:
    """Store a record with some fields changed. The caller read it holding ``reply_lock``."""
    text = format_fields({**record.fields, **changes})
    write_atomically(replies_dir(home) / corr, text)
    return PendingReply(parse_fields(text))


def update_reply(home: Home, corr: str, **changes: object) -> PendingReply | None:
    """Change some fields under firstmate's lock. Return the record, or None if it is gone."""
    with reply_lock(home, corr):
        record = read_reply(home, corr)
        return record and write_reply(home, corr, record, **changes)


def confirm_delivery(home: Home, corr: str) -> None:
    now = int(time.time())
    write_atomically(delivery_file(home, corr), f"confirmed={now}\n")
    with reply_lock(home, corr):
        record = read_reply(home, corr)
        if record and record.epoch("delivered") is None:
            phase = "awaiting_report" if record.phase == "delivery_unknown" else record.phase
            write_reply(home, corr, record, delivered_epoch=now, phase=phase)
    delivery_file(home, corr).unlink(missing_ok=True)


def discard_reply(home: Home, corr: str) -> None:
    """Remove the record of a request of which nothing was sent."""
    (replies_dir(home) / corr).unlink(missing_ok=True)
    delivery_file(home, corr).unlink(missing_ok=True)
