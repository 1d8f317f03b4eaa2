"""The process that stays behind: it closes dead senders' books and tells the first mate."""

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from backend.core.errors import CockpitError
from backend.home.paths import Home
from backend.send import journal, report
from backend.send.turns import take
from backend.tmux.runner import Tmux

GATHER_SECONDS = 5.0
"""How long the first entry of a batch waits for others."""

_POLL_SECONDS = 0.05
_TRIES = 3


def clerk_lock(home: Home) -> Path:
    return home.private / "outbox" / "clerk"


def hurry_flag(home: Home) -> Path:
    return home.private / "outbox" / "hurry"


def has_work(home: Home) -> bool:
    return bool(journal.live_ids(home)) or report.waiting_since(home) is not None


def serve(home: Home, tmux: Tmux, fd: int) -> None:
    """Work until nothing is left. ``fd`` holds ``clerk_lock``."""
    failures = 0
    while os.path.isdir(home.root) and failures < _TRIES:
        if not has_work(home):
            hurry_flag(home).unlink(missing_ok=True)
            # Whoever added work while we held the lock started no clerk, so look once more.
            fcntl.flock(fd, fcntl.LOCK_UN)
            if not (has_work(home) and take(fd)):
                return
        succeeded = False
        with suppress(CockpitError, OSError):
            succeeded = _step(home, tmux)
        failures = 0 if succeeded else failures + 1
        time.sleep(_POLL_SECONDS if succeeded else 0.5)


def _step(home: Home, tmux: Tmux) -> bool:
    for order_id in journal.live_ids(home):
        if not journal.has_sender(home, order_id):
            from backend.send.courier import recover

            recover(home, tmux, order_id)
    since = report.waiting_since(home)
    if since is None:
        return True
    gathering = 0 <= time.time() - since < GATHER_SECONDS and not hurry_flag(home).exists()
    return gathering or report.tell(home, tmux)
