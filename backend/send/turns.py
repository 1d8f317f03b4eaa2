"""The cockpit's own locks. The system frees them when their holder dies, however it dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backend.core.errors import LockBusy
from backend.core.settings import state_dir


def open_lock(path: Path) -> int:
    """Open a lock file under ``state_dir()``, without taking it."""
    state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def take(fd: int, kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(fd, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    try:
        fd = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not take(fd, fcntl.LOCK_SH)
    finally:
        os.close(fd)


@contextmanager
def turn(path: Path, timeout: float, busy: str) -> Iterator[None]:
    """Hold a lock against other processes and threads, or raise ``LockBusy(busy)``."""
    fd, deadline = open_lock(path), time.monotonic() + timeout
    try:
        while not take(fd):
            if time.monotonic() > deadline:
                raise LockBusy(busy)
            time.sleep(0.005)
        yield
    finally:
        os.close(fd)
