"""``state/public-followup/``: the final replies that have been promised in public."""

from pathlib import Path
from typing import NamedTuple

from backend.core.files import list_names, read_text, write_atomically
from backend.home.fields import format_fields, parse_fields
from backend.home.letters import utc_now
from backend.home.paths import TASK_ID, Home

OWED, POSTING = "owed", "posting"


class Promise(NamedTuple):
    obligation_id: str
    work_id: str
    request_id: str
    state: str = OWED
    """``posting`` from just before the post, so that one cut off is never repeated."""


def promises_dir(home: Home) -> Path:
    return home.state / "public-followup"


def stored_reply_path(home: Home, promise: Promise) -> Path:
    return promises_dir(home) / "outbox" / f"{promise.obligation_id}.json"


def read_promises(home: Home) -> tuple[Promise, ...]:
    folder, found = promises_dir(home) / "registry", []
    for name in sorted(filter(TASK_ID.fullmatch, list_names(folder))):
        if (text := read_text(folder / name)) is not None:
            get = parse_fields(text).get
            found.append(
                Promise(name, get("work_id", name), get("request_id", ""), get("state", OWED))
            )
    return tuple(found)


def promise_of(home: Home, task_id: str) -> Promise | None:
    return next((promise for promise in read_promises(home) if promise.work_id == task_id), None)


def save_promise(home: Home, promise: Promise) -> None:
    write_atomically(
        _made(home, "registry") / promise.obligation_id, format_fields(promise._asdict())
    )


def retire_promise(home: Home, promise: Promise, outcome: str) -> None:
    record = format_fields({**promise._asdict(), "state": outcome, "at": utc_now()})
    write_atomically(_made(home, "retired") / promise.obligation_id, record)
    stored_reply_path(home, promise).unlink(missing_ok=True)
    (promises_dir(home) / "registry" / promise.obligation_id).unlink(missing_ok=True)


def unkept_promise(home: Home, task_id: str) -> list[str]:
    """Return why a task may not be cleaned up yet. It holds even with Relay turned off."""
    if (promise := promise_of(home, task_id)) is None:
        return []
    if promise.state == POSTING:
        return [maybe_posted(promise)]
    return [
        f"{task_id} owes a public reply to mention {promise.request_id}: "
        f'post it with cockpit relay followup {task_id} --final "TEXT"'
    ]


def maybe_posted(promise: Promise) -> str:
    task = promise.work_id
    return (
        f"the final reply of {task} was cut off and may have been posted, so it is not posted "
        f"again. The captain should look at the thread, then run cockpit relay retire {task} "
        "if it is there, or repeat the follow-up with --again if it is not"
    )


def _made(home: Home, name: str) -> Path:
    for folder in (promises_dir(home), promises_dir(home) / name):
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
