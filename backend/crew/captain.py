"""The captain's actions in an own home, for the app.

Each runs in a child process, because the app must never hold one of a home's locks. Each blocks,
returns a line to show, and raises ``CockpitError`` with the reason. The first mate is told.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence

from backend.core.errors import CockpitError
from backend.home.paths import Home
from backend.tmux.runner import Tmux


def add_project(home: Home, tmux: Tmux, name: str, source: str, mode: str = "local-only") -> str:
    """Clone a path or a git URL, and register it as ``local-only`` or ``direct-PR``."""
    words = ["cockpit", "project", "add", f"--mode={mode}", "--", name, source]
    return _child(home, tmux, words, "")


def start(
    home: Home, tmux: Tmux, task_id: str, project: str = "", text: str = "", *, scout: bool = False
) -> str:
    """Start new work, or a queued row by its id alone."""
    words = [f"--project={project}", *["--scout"] * scout, "--", task_id, "-"]
    return _task_command(home, tmux, "start", words, text)


def queue(home: Home, tmux: Tmux, task_id: str, project: str, text: str) -> str:
    return _task_command(home, tmux, "queue", [f"--project={project}", "--", task_id, "-"], text)


def hold(home: Home, tmux: Tmux, task_id: str, reason: str) -> str:
    return _task_command(home, tmux, "hold", [f"--reason={reason}", "--", task_id])


def promote(home: Home, tmux: Tmux, task_id: str, text: str = "") -> str:
    return _task_command(home, tmux, "promote", ["--", task_id, "-"], text)


def land(home: Home, tmux: Tmux, task_id: str) -> str:
    return _task_command(home, tmux, "land", ["--", task_id])


def clean_up(home: Home, tmux: Tmux, task_id: str) -> str:
    """Refuses while anything is unlanded."""
    return _task_command(home, tmux, "cleanup", ["--", task_id])


def would_lose(home: Home, task_id: str) -> list[str]:
    """Return a line for each unlanded commit, edit and untracked file. This only reads."""
    from backend.crew.losses import losses_of
    from backend.crew.own import task_record

    return losses_of(home, task_id, task_record(home, task_id))


def discard(home: Home, tmux: Tmux, task_id: str, confirmed: Sequence[str]) -> str:
    """Clean up, losing what ``would_lose`` gave and the captain confirmed. Any more refuses."""
    request = json.dumps({"task": task_id, "confirmed": list(confirmed)})
    return _child(home, tmux, ["cockpit.cli.discard"], request)


def _task_command(home: Home, tmux: Tmux, action: str, words: list[str], text: str = "") -> str:
    return _child(home, tmux, ["cockpit", "task", action, *words], text)


def _child(home: Home, tmux: Tmux, words: list[str], text: str) -> str:
    done = subprocess.run(
        [sys.executable, "-P", "-m", *words],
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "FM_HOME": str(home.root), "COCKPIT_TMUX_SOCKET": tmux.socket},
        start_new_session=True,  # Stopping the app must not stop a holder of a lock.
    )
    if done.returncode:
        raise CockpitError(done.stderr.strip().removeprefix("cockpit: ") or "it was interrupted")
    return done.stdout.strip()
