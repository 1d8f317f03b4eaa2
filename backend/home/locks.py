"""Firstmate's locks: a symbolic link to a folder that holds its owner's process id."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from backend.core.errors import LockBusy, Unreadable
from backend.core.files import first_line
from backend.core.processes import is_alive, parse_pid

_RETRY_SECONDS = 0.005
_UNREADABLE_GRACE_SECONDS = 2


@contextmanager
def locked(lock: Path, timeout: float = 10.0) -> Iterator[Path]:
    """Hold a lock and yield its owner folder.

    Firstmate's waiters never time out, so hold it briefly, and never in the app's own process:
    an app that is stopped or hung would stall the fleet.
    """
    deadline = time.monotonic() + timeout
    while (owner := try_lock(lock)) is None:
        if time.monotonic() > deadline:
            raise LockBusy(f"{lock} is held by process {holder(lock) or '?'}; try again")
        time.sleep(_RETRY_SECONDS)
    try:
        yield owner
    finally:
        release(lock, owner)


def try_lock(lock: Path) -> Path | None:
    """Take a lock, from a dead holder if need be. Return its owner folder, or None."""
    steal = lock.with_name(f"{lock.name}.steal")
    if owner := _claim(lock):
        if not os.path.lexists(steal):
            return owner
        release(lock, owner)
    if not _abandoned(lock) and not _abandoned(steal):
        return None
    if (steal_owner := try_lock(steal)) is None:
        return None
    try:
        if _abandoned(lock):
            _remove_abandoned(lock)
        return _claim(lock)
    finally:
        release(steal, steal_owner)


def release(lock: Path, owner: Path) -> None:
    with suppress(OSError):
        if os.readlink(lock) == str(owner):
            lock.unlink()
    shutil.rmtree(owner, ignore_errors=True)


def holder(lock: Path) -> int:
    """Return the process id in a lock, alive or not; 0 if it has none."""
    try:
        return parse_pid(first_line(lock / "pid"))
    except Unreadable:
        return 0


def _claim(lock: Path) -> Path | None:
    if os.path.lexists(lock):
        return None
    owner = Path(tempfile.mkdtemp(prefix=f"{lock.name}.owner.", dir=lock.parent.absolute()))
    try:
        (owner / "pid").write_text(f"{os.getpid()}\n")
        lock.symlink_to(owner)
    except OSError as error:
        shutil.rmtree(owner, ignore_errors=True)
        if isinstance(error, FileExistsError):
            return None
        raise
    return owner


def _abandoned(lock: Path) -> bool:
    try:
        before = lock.lstat()
        pid = holder(lock)
        age = abs(time.time() - before.st_mtime)  # The clock may have been set back.
        gone = not is_alive(pid) if pid else age > _UNREADABLE_GRACE_SECONDS
        # A holder that released and exited just now is dead too, but the lock has moved on.
        return gone and holder(lock) == pid and lock.lstat().st_mtime_ns == before.st_mtime_ns
    except FileNotFoundError:
        return False


def _remove_abandoned(lock: Path) -> None:
    if not lock.is_symlink():
        shutil.rmtree(lock, ignore_errors=True)
        return
    owner = lock.readlink()
    lock.unlink()
    if owner.name.startswith(f"{lock.name}.owner."):
        shutil.rmtree(lock.with_name(owner.name), ignore_errors=True)
