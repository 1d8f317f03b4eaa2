"""``state/<id>.inbox/``: numbered instructions, which a worker acknowledges by moving them."""

import os
import re
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.files import list_names, read_text, write_atomically
from backend.home.letters import format_letter, parse_letter, utc_now
from backend.home.meta import task_lock
from backend.home.paths import Home

_NAME = re.compile(r"[0-9]{1,12}\.msg")


def steering_dir(home: Home, task_id: str) -> Path:
    return home.task_file(task_id, "inbox")


def write_steer(home: Home, task_id: str, body: str) -> Path:
    """Store an instruction, byte for byte, after every earlier one."""
    from backend.home.locks import locked

    folder = steering_dir(home, task_id)
    with task_lock(home, task_id):
        if not home.task_file(task_id, "meta").exists():
            raise CockpitError(f"task {task_id} is gone")
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / "handled").mkdir(mode=0o700, exist_ok=True)
        with locked(folder / ".seq.lock"):
            path = folder / f"{last_steer(home, task_id) + 1:03d}.msg"
            headers = {"schema": "fm-task-inbox.v1", "at": utc_now()}
            write_atomically(path, format_letter(headers, body))
    return path


def pending_steers(home: Home, task_id: str) -> list[Path]:
    """Return the instructions that are not yet acknowledged, oldest first."""
    return _numbered(steering_dir(home, task_id))


def handled_steers(home: Home, task_id: str) -> list[Path]:
    return _numbered(steering_dir(home, task_id) / "handled")


def all_steers(home: Home, task_id: str) -> list[Path]:
    # Pending first: a file that moves between the two listings is then in the second.
    return pending_steers(home, task_id) + handled_steers(home, task_id)


def last_steer(home: Home, task_id: str) -> int:
    return max((int(path.stem) for path in all_steers(home, task_id)), default=0)


def read_steer(path: Path) -> str:
    """Return an instruction's body, even if it has been acknowledged since it was listed."""
    return parse_letter(read_text(path) or read_text(path.parent / "handled" / path.name) or "")[1]


def acknowledge_steer(path: Path) -> None:
    (path.parent / "handled").mkdir(mode=0o700, exist_ok=True)
    os.replace(path, path.parent / "handled" / path.name)


def _numbered(folder: Path) -> list[Path]:
    names = filter(_NAME.fullmatch, list_names(folder))
    return [folder / name for name in sorted(names, key=lambda name: int(name[:-4]))]
