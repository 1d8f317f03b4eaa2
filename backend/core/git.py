"""Running git in a folder that an agent controls, without running anything configured there."""

import os
import subprocess
from pathlib import Path

from backend.core.errors import CockpitError

_NO_HELPERS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never")


class GitError(CockpitError):
    """git failed, or is not installed."""


def inspect_git(folder: Path | str, *arguments: str, timeout: float = 10.0) -> str:
    """Run a git command that only reads, and return what it prints."""
    options = [word for setting in _NO_HELPERS for word in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "--no-pager", *options, "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**inherited, "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"},
            timeout=timeout,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(f"cannot run git in {folder}: {error}") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip() or "git found nothing")
    return done.stdout.decode(errors="replace")
