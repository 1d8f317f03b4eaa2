"""Merging a branch's pull request, through ``gh``."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from backend.core.git import REPOSITORY_NAMES, GitError, commit_of, run_git
from backend.core.text import one_line
from backend.crew.own import Refused
from backend.crew.projects import FETCH_SECONDS, base_branch

_GH_SECONDS = 120
# These would colour its JSON, or point it at another repository.
_NOT_FOR_GH = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_REPO", *REPOSITORY_NAMES)


def merge_pull_request(clone: Path, branch: str, method: str) -> tuple[str, str]:
    """Merge it, unless that has been done. Return the head that was merged, and its address."""
    # Looked up by branch: an address in a worker's log could be anybody's pull request.
    request = _pull_request(clone, branch)
    url, head = request["url"], request["headRefOid"]
    if (into := request["baseRefName"]) != (base := base_branch(clone)):
        raise Refused(f"nothing was landed: {url} goes into {one_line(into)}, and not {base}")
    if request["state"] == "OPEN":
        if head != commit_of(clone, f"refs/heads/{branch}"):
            raise Refused(f"nothing was landed: {url} is not at {branch}; have the worker sync it")
        run_gh(clone, "merge", url, f"--{method}", "--match-head-commit", head)
        request = _pull_request(clone, url)
    if request["state"] != "MERGED":
        waits = request["state"] == "OPEN"
        raise Refused(f"{url} is {'queued; land again once it merges' if waits else 'closed'}")
    if not commit_of(clone, head):  # A reviewer added to it, and its branch may be gone by now.
        with suppress(GitError):
            kept = f"refs/pull/{request['number']}/head"
            run_git(clone, "fetch", "--quiet", "origin", kept, timeout=FETCH_SECONDS)
    return head, url


def run_gh(clone: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["gh", "pr", *arguments],
            cwd=clone,
            env={name: value for name, value in os.environ.items() if name not in _NOT_FOR_GH},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GH_SECONDS,
        )
    except FileNotFoundError:
        raise Refused("a direct-PR project lands through gh; install it and log in") from None
    except subprocess.TimeoutExpired:
        raise Refused("gh did not answer; land again to see whether it merged") from None
    if done.returncode:
        raise Refused(f"gh pr {arguments[0]} failed: {one_line(done.stderr)}")
    return done.stdout


def _pull_request(clone: Path, selector: str) -> Any:
    """For a branch, gh gives its open pull request, or else the newest one however old."""
    fields = "number,state,url,headRefOid,baseRefName"
    return json.loads(run_gh(clone, "view", selector, "--json", fields))
