"""``state/<id>.busy-state``: what a harness's hooks say about its turn."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError, LockBusy
from backend.core.files import first_line, modified, read_text, write_atomically
from backend.core.harnesses import harness_named
from backend.home.fields import parse_epoch
from backend.home.paths import Home

_TOKEN = re.compile(r"[A-Za-z0-9._-]+")
_FIELDS = {"gen", "seq", "state", "source", "event", "ts"}
_OWN_SOURCES = ("fm-spawn", "fm-interrupt", "fm-recovery")
_STALE_LOCK_SECONDS = 5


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


def write_busy(
    home: Home,
    task_id: str,
    state: str,
    source: str,
    event: str,
    *,
    generation: str = "",
    replacing: str = "",
) -> None:
    """Advance a task's record, if it keeps one.

    A ``generation`` must be the current one. With ``replacing``, only that very record is changed.
    """
    path = home.task_file(task_id, "busy-state")
    with _folder_lock(home.task_file(task_id, "busy-state.lock")):
        current = first_line(home.task_file(task_id, "busy-gen"))
        record = read_text(path) or ""
        if not current or replacing not in ("", record):
            return
        if generation and generation != current:
            raise CockpitError(f"{task_id} has been relaunched, so its busy record was left alone")
        last = parse_busy(record)
        seq = int(last["seq"]) + 1 if last and last["gen"] == current else 1
        fields = f"gen={current} seq={seq} state={state} source={source} event={event}"
        write_atomically(path, f"v1 {fields} ts={int(time.time())}\n", durable=False)


@contextmanager
def _folder_lock(lock: Path) -> Iterator[None]:
    """This record's lock is a bare folder, which names no holder and so goes stale by age."""
    deadline = time.monotonic() + 2 * _STALE_LOCK_SECONDS
    while True:
        with suppress(FileExistsError):
            lock.mkdir(mode=0o700)
            break
        if time.monotonic() > deadline:
            raise LockBusy(f"{lock} is held; try again")
        if abs(time.time() - (modified(lock) or time.time())) >= _STALE_LOCK_SECONDS:
            with suppress(OSError):
                lock.rmdir()
        time.sleep(0.01)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()
