"""``state/fleet-ledger.jsonl``: an own home's events, for other programs. Each at least once."""

import json
import os
import re
import time
from pathlib import Path

from backend.core.files import append_line, first_line, open_regular, write_atomically
from backend.home.fields import parse_epoch
from backend.home.locks import locked
from backend.home.paths import Home
from backend.home.status_line import parse_event
from backend.home.tail import blocks

_MAX_TEXT_CHARS = 2000


def ledger_on(home: Home) -> bool:
    return os.path.exists(home.config / "fleet-ledger")


def record(home: Home, event: str, task_id: str, **members: str | None) -> None:
    """Write ``dispatched``, ``pr_ready``, ``merged`` or ``cleaned_up``, if the ledger is on."""
    if not ledger_on(home):
        return
    with locked(_lock(home)):
        if event != "dispatched":
            _flush(home, task_id)
        _append(home, [_row(event, task_id, {k: v or None for k, v in members.items()})])
        if event == "dispatched":
            forget(home, task_id)


def forget(home: Home, task_id: str) -> None:
    """Drop a task's offset. While its log remains, the watcher would then repeat every line."""
    _offset_path(home, task_id).unlink(missing_ok=True)


def capture(home: Home, task_id: str) -> None:
    """Write a ``task.status`` row for each new line of a task's log, if the ledger is on."""
    if ledger_on(home):
        with locked(_lock(home)):
            _flush(home, task_id)


def new_lines(home: Home, task_id: str, cursor: Path) -> tuple[list[str], int]:
    """Return a log's finished lines past the offset in ``cursor``, and the offset after them."""
    file = open_regular(home.task_file(task_id, "status"), follow_links=False)
    if file is None:
        return [], 0
    with file:
        offset = parse_epoch(first_line(cursor)) or 0
        offset = offset if offset <= os.fstat(file.fileno()).st_size else 0
        lines: list[str] = []
        for block in blocks(file, offset):
            if block.finished:
                lines += block.data.decode("utf-8-sig", errors="replace").split("\n")
                offset = block.end
    return [line.removesuffix("\r") for line in lines if line.strip()], offset


def _flush(home: Home, task_id: str) -> None:
    lines, offset = new_lines(home, task_id, _offset_path(home, task_id))
    if lines:
        _append(home, [_row("status", task_id, _status_members(line)) for line in lines])
        write_atomically(_offset_path(home, task_id), f"{offset}\n", durable=False)


def _status_members(line: str) -> dict[str, str | None]:
    event = parse_event(line, stamped=True)
    _, colon, text = line.partition(":")
    return {
        "state": event.verb if re.fullmatch("[a-z][a-z-]*", event.verb) else None,
        "key": None if event.key == "default" else event.key,
        "text": (text if colon else line)[:_MAX_TEXT_CHARS],
    }


def _row(event: str, task_id: str, members: dict[str, str | None]) -> str:
    row = {"v": 1, "ts": int(time.time()), "event": f"task.{event}", "task": task_id, **members}
    return json.dumps(row, separators=(",", ":"))


def _append(home: Home, rows: list[str]) -> None:
    append_line(home.state / "fleet-ledger.jsonl", "\n".join(rows))


def _lock(home: Home) -> Path:
    return home.state / ".fleet-ledger.lock"


def _offset_path(home: Home, task_id: str) -> Path:
    return home.state / f".{task_id}.fleet-ledger-offset"
