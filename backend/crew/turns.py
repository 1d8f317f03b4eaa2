"""A worker's own reports: its status lines, and the start and end of its turns."""

import os
import time

from backend.core.errors import UsageError
from backend.core.files import first_line, write_atomically
from backend.core.harnesses import Harness, harness_named
from backend.core.text import one_line
from backend.crew.own import FIRST_MATE_AGENT, Refused
from backend.home.busy import write_busy
from backend.home.fields import parse_epoch
from backend.home.meta import read_meta, task_lock
from backend.home.paths import TASK_ID, Home
from backend.home.status import append_status
from backend.home.status_line import KEY, REPLY_KEY_PREFIX
from backend.send.speaker import speaking_agent

MAX_NOTE_CHARS = 4000

_FIRST_MATE_TURN = ".first-mate-turn"


def report(home: Home, verb: str, note: str, key: str = "") -> None:
    """Add a line to the calling worker's log."""
    task_id, note = speaking_agent(), one_line(note)
    if not _is_task(home, task_id):
        raise Refused("only a worker can report, from the window that task start opened for it")
    if key and (not KEY.fullmatch(key) or key.startswith(REPLY_KEY_PREFIX)):
        raise UsageError("a key is letters, digits, dots, dashes and underscores")
    if not 0 < len(note) <= MAX_NOTE_CHARS:
        raise UsageError(f"a note has 1 to {MAX_NOTE_CHARS:,} characters; put more in a file")
    append_status(home, task_id, verb, note, key=key, at=int(time.time()))


def note_turn(home: Home, state: str) -> None:
    """Record that the calling agent is ``busy`` or ``idle``."""
    if speaking_agent() == FIRST_MATE_AGENT:
        count = first_mate_turn(home)[0] + (state == "busy")
        write_atomically(home.state / _FIRST_MATE_TURN, f"{count} {state}\n", durable=False)
        return
    meta = read_meta(home, task_id := speaking_agent())
    if meta is None and _is_task(home, task_id):
        with task_lock(home, task_id):  # Its start is just finishing.
            meta = read_meta(home, task_id)
    if meta and (source := harness_named(meta.harness).busy_source):
        write_busy(home, task_id, state, source, "turn")


def first_mate_turn(home: Home) -> tuple[int, bool]:
    """Return how many turns the first mate's hooks have begun, and whether one is still going."""
    count, _, state = first_line(home.state / _FIRST_MATE_TURN).partition(" ")
    return parse_epoch(count) or 0, state == "busy"


def new_generation(home: Home, task_id: str, harness: Harness) -> str:
    """Begin the busy record of a launch, if the harness has hooks to carry it on."""
    forget_turns(home, task_id)
    if not harness.busy_source:
        return ""
    generation = f"g{int(time.time())}.{os.getpid()}"
    write_atomically(home.task_file(task_id, "busy-gen"), f"{generation}\n", durable=False)
    write_busy(home, task_id, "busy", "fm-spawn", "launch")
    return generation


def forget_turns(home: Home, task_id: str) -> None:
    for suffix in ("busy-gen", "busy-state"):
        home.task_file(task_id, suffix).unlink(missing_ok=True)


def _is_task(home: Home, task_id: str) -> bool:
    # A quick worker may report in the moment before its record is published.
    return bool(TASK_ID.fullmatch(task_id)) and (
        home.brief(task_id).exists() or home.task_file(task_id, "meta").exists()
    )
