"""Holding work, or a bare question, for the captain, and recording the answer."""

import re
import time
from datetime import date

from backend.core.errors import UsageError
from backend.core.text import one_line, plain
from backend.crew.briefs import save_request, saved_request
from backend.crew.own import Refused, checked_task_id
from backend.home.backlog import HOLD_SET
from backend.home.backlog_edit import editing
from backend.home.paths import Home

MAX_CHARS = 8192


def hold_task(home: Home, task_id: str, reason: str, until: str = "", title: str = "") -> None:
    """Hold a row. With a ``title``, an id that has no row becomes a new question."""
    reason = one_line(_checked(reason, "reason"))
    if until and not _is_date(until):
        raise UsageError(f"--until takes a date as YYYY-MM-DD, not {until!r}")
    with editing(home) as backlog:
        row = backlog.row(task_id)
        if row is None and not title:
            raise Refused(f"the backlog has no {task_id}; for a new question, give --title")
        if row is None:
            backlog.add(checked_task_id(task_id), title)
        elif row.state == "done":
            raise Refused(f"{task_id} is already done")
        for name, value in (("hold", reason), ("hold-kind", "captain"), ("hold-until", until)):
            backlog.tag(task_id, name, value)
        backlog.forget_notes(task_id, HOLD_SET)
        backlog.note(task_id, time.strftime(f"{HOLD_SET} %Y-%m-%dT%H:%M:%SZ", time.gmtime()))


def answer_hold(
    home: Home, task_id: str, answer: str, *, release: bool = False, close: bool = False
) -> str:
    """Record the answer, and return ``released`` or ``closed``. Work in flight is never closed."""
    answer = plain(_checked(answer, "answer"))
    with editing(home) as backlog:
        row = backlog.row(task_id)
        if row is None or row.state == "done" or not row.hold_reason:
            raise Refused(f"{task_id} is not held")
        if close and row.state != "queued":
            raise Refused(f"{task_id} is in flight, so it ends with task cleanup")
        if row.state == "queued" and row.kind in ("ship", "scout") and not (release or close):
            raise Refused(f"{task_id} is work: give --release to free it, or --close to drop it")
        backlog.note(task_id, f"Captain decision on {one_line(row.hold_reason)}\n{answer}")
        if not release and row.state == "queued":
            backlog.finish(task_id, "done")
            return "closed"
        for name in ("hold", "hold-kind", "hold-until"):
            backlog.tag(task_id, name, "")
        if request := saved_request(home, task_id):  # Its worker must hear of it too.
            decision = f'Asked "{row.hold_reason}", the captain answered: {answer}'
            save_request(home, task_id, f"{request}\n\n{decision}")
        return "released"


def _checked(text: str, what: str) -> str:
    if not text.strip() or len(text) > MAX_CHARS:
        raise UsageError(f"the {what} must have 1 to {MAX_CHARS:,} characters")
    return text.strip()


def _is_date(text: str) -> bool:
    try:
        return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text) and date.fromisoformat(text))
    except ValueError:
        return False
