"""``state/pending-replies/<corr>``: one request to a secondmate that is owed a reply."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from backend.home.fields import parse_epoch, parse_fields
from backend.home.paths import Home

CORR = re.compile(r"[0-9a-f]{16}")
GRACE_SECONDS = 120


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
