"""Running git: to look into a folder that an agent controls, or to act as the user would."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from backend.core.errors import CockpitError

REPOSITORY_NAMES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""Variables that would point git at another repository."""

_NO_HELPERS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never")


class GitError(CockpitError):
    """git failed, or is not installed."""


def inspect_git(folder: Path | str, *arguments: str, timeout: float = 10.0) -> str:
    """Run a git command that only reads, and nothing that the folder configures."""
    options = [word for setting in _NO_HELPERS for word in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment = {**inherited, "GIT_NO_LAZY_FETCH": "1"}
    return _git(folder, ["--no-optional-locks", *options, *arguments], environment, timeout)


def run_git(folder: Path | str, *arguments: str, timeout: float = 600.0) -> str:
    """Run a git command with the user's own settings and logins. It never prompts."""
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_NAMES}
    return _git(folder, arguments, {**inherited, "GIT_TERMINAL_PROMPT": "0"}, timeout)


def commit_of(folder: Path | str, name: str) -> str:
    """Return the commit that a branch or other name points at, or empty if there is none."""
    try:
        return inspect_git(folder, "rev-parse", "-q", "--verify", f"{name}^{{commit}}").strip()
    except GitError:
        return ""


def _git(
    folder: Path | str, arguments: Sequence[str], environment: Mapping[str, str], timeout: float
) -> str:
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**environment, "LC_ALL": "C"},
            timeout=timeout,
            start_new_session=True,  # A signal meant for us must not stop git half way.
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(f"cannot run git in {folder}: {error}") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip() or "git found nothing")
    return done.stdout.decode(errors="replace")
