"""Stops a throwaway server and removes a folder when its input closes, however its owner ended."""

import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.processes import process
from backend.tmux.panes import list_panes
from backend.tmux.runner import tmux_at

PRIVATE = "private"
"""The part of the folder that holds settings and logins, and is never kept."""
SOCKET = f"{PRIVATE}/tmux"

_EXIT_SECONDS = 3
_STRAGGLER_SECONDS = 1


def clear_away(folder: Path, unwanted: Path) -> None:
    tmux, pids = tmux_at(str(folder / SOCKET)), []
    with suppress(CockpitError):
        pids = [pane.ref.pid for pane in list_panes(tmux)]
        tmux.run("kill-server")
    deadline = time.monotonic() + _EXIT_SECONDS
    with suppress(CockpitError):
        while any(map(process, pids)) and time.monotonic() < deadline:
            time.sleep(0.01)
    shutil.rmtree(unwanted, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    clear_away(*map(Path, sys.argv[1:]))
    os.close(1)  # The owner may return to the shell now.
    time.sleep(_STRAGGLER_SECONDS)  # A git command that was under way can write once more.
    clear_away(*map(Path, sys.argv[1:]))
