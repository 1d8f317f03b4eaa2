"""A ``when`` watch: poll a condition, then run an action at most once."""

import hashlib
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from backend.core.files import read_text, write_atomically
from backend.crew.own import Refused, checked_name
from backend.home.paths import Home
from backend.watch.children import run_limited
from backend.watch.events import Source, register_source, resolved, source_path, store_result

PREFIX = "when-"


class Limits(NamedTuple):
    """Times are in seconds."""

    interval: float = 60
    stable: float = 2
    """True results in a row."""
    deadline: float = 604800
    condition_timeout: float = 60
    action_timeout: float = 1800
    error_budget: float = 3
    """Errors in a row."""


def arm(
    home: Home, label: str, condition: Sequence[str], action: Sequence[str], limits: Limits
) -> str:
    """Store a watch, pinned by the hashes of its terms and its action. Return its source."""
    name = checked_name(PREFIX + label, "a watch's name")
    if source_path(home, name).exists():
        raise Refused(f"{name} is already armed; retire it first")
    action = resolved(action)
    spec = json.dumps(
        {
            "v": 1,
            "condition": resolved(condition),
            "action": action,
            "action_sha256": _file_hash(action[0]),
            "limits": limits._asdict(),
            "armed": time.time(),
        }
    )
    _path(home, name, "json").parent.mkdir(mode=0o700, exist_ok=True)
    _path(home, name, "fired").unlink(missing_ok=True)
    write_atomically(_path(home, name, "json"), spec)
    register_source(home, name, "when", [hashlib.sha256(spec.encode()).hexdigest()])
    return name


def watch_condition(home: Home, name: str, source: Source) -> None:
    """Run the watch to its end, whatever that is, and retire it."""
    status, detail, polls, rest = _outcome(home, name, source)
    head = f"when: {name}\nstatus: {status}\ndetail: {detail}\ncondition_polls: {polls}"
    store_result(home, name, "when", f"{head}\n{rest}")
    source_path(home, name).unlink(missing_ok=True)


def _outcome(home: Home, name: str, source: Source) -> tuple[str, str, int, str]:
    text, fired = read_text(_path(home, name, "json")) or "", _path(home, name, "fired")
    if source.argv != (hashlib.sha256(text.encode()).hexdigest(),):
        return "rejected", "its terms changed after it was armed", 0, "output:"
    if fired.exists():
        return "ambiguous", "the action was started earlier, and its outcome is lost", 0, "output:"
    spec = json.loads(text)
    limits = Limits(**spec["limits"])
    polls = trues = errors = 0
    while trues < limits.stable:
        time.sleep(limits.interval if polls else 0)
        if time.time() > spec["armed"] + limits.deadline:
            return "never-true", "the deadline passed", polls, "output:"
        code, output = run_limited(spec["condition"], home.root, limits.condition_timeout)
        polls += 1
        trues, errors = trues + 1 if code == 0 else 0, 0 if code in (0, 1) else errors + 1
        if errors >= limits.error_budget:
            return "condition-error", f"{errors} errors in a row", polls, f"output:\n{output}"
    if _file_hash(spec["action"][0]) != spec["action_sha256"]:
        return "rejected", "the action's program changed after it was armed", polls, "output:"
    write_atomically(fired, f"{int(time.time())}\n")
    code, output = run_limited(spec["action"], home.root, limits.action_timeout)
    status = "fired" if code == 0 else "action-failed"
    exited = "" if code is None else f"action_exit: {code}\n"
    return status, "the condition held, and the action ran", polls, f"{exited}output:\n{output}"


def _file_hash(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _path(home: Home, name: str, suffix: str) -> Path:
    return home.state / "when" / f"{name}.{suffix}"
