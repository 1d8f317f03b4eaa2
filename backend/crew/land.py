"""Landing a task's commits. On a conflict everything stays as it was."""

import json
import subprocess
from pathlib import Path
from typing import Any

from backend.core.files import first_line, write_atomically
from backend.core.git import GitError, commit_of, inspect_git, run_git
from backend.core.text import one_line
from backend.crew.losses import remove_worktree, unlanded_commits
from backend.crew.own import Refused, crew_folder, task_record
from backend.crew.projects import base_branch, catch_up, fast_forward, project_lock
from backend.home import ledger
from backend.home.meta import task_lock
from backend.home.paths import Home

METHODS = ("squash", "merge", "rebase")

_GH_SECONDS = 120


def land_task(home: Home, task_id: str, method: str = METHODS[0]) -> str:
    """Merge a ship's branch, or its pull request by ``method``, and say where it went."""
    with task_lock(home, task_id):
        meta = task_record(home, task_id)
        if meta.kind != "ship":
            raise Refused(f"{task_id} is a {meta.kind}, and only a ship has work to land")
        clone, branch = Path(meta.get("project")), meta.get("branch")
        with project_lock(home, clone.name):
            if meta.get("mode") == "direct-PR":
                head, url = _merge_pull_request(clone, branch, method)
                catch_up(clone)
                ledger.record(home, "merged", task_id, via="pr", pr=url)
            else:
                head, url = _merge_locally(home, task_id, clone, branch), ""
                ledger.record(home, "merged", task_id, via="local")
        write_atomically(home.task_file(task_id, "landed"), f"{head} {url}".rstrip() + "\n")
        return f"by merging {url}" if url else f"on {base_branch(clone)} of {clone.name}"


def _merge_locally(home: Home, task_id: str, clone: Path, branch: str) -> str:
    base = base_branch(clone)
    head, tip = commit_of(clone, f"refs/heads/{branch}"), commit_of(clone, f"refs/heads/{base}")
    attempt = home.task_file(task_id, "landing")
    if not head:
        raise Refused(f"the branch {branch} is gone")
    if not unlanded_commits(home, task_id, str(clone), [head]):
        if first_line(attempt) != head:
            raise Refused(f"{branch} has no commit that {base} lacks; has the worker committed?")
        return head
    result = head
    if inspect_git(clone, "merge-base", tip, head).strip() != tip:
        result = _merge_aside(clone, crew_folder(home) / f".{task_id}.merge", tip, branch, head)
    write_atomically(attempt, f"{head}\n")  # So that a rerun knows the merge for its own.
    try:
        fast_forward(clone, result)
    except GitError as error:
        raise Refused(f"nothing was landed: {one_line(str(error))}") from error
    return head


def _merge_aside(clone: Path, scratch: Path, tip: str, branch: str, head: str) -> str:
    """Make the merge commit in a worktree of its own, where a conflict harms nothing."""
    remove_worktree(clone, scratch)
    try:
        run_git(clone, "worktree", "add", "--quiet", "--detach", str(scratch), tip)
        try:
            merge = ("merge", "--quiet", "--no-ff", "-m", f"Merge {branch}", head)
            run_git(scratch, *_identity(clone, head), *merge)
        except GitError as error:
            files = inspect_git(scratch, "diff", "--name-only", "-z", "--diff-filter=U")
            if not files:
                raise
            base, names = base_branch(clone), ", ".join(files.split("\0")[:-1])
            raise Refused(
                f"nothing was landed: {branch} conflicts with {base} in {names}. "
                f"Have the worker merge {base} into its branch, then land again"
            ) from error
        return commit_of(scratch, "HEAD")
    finally:
        remove_worktree(clone, scratch)


def _identity(clone: Path, head: str) -> tuple[str, ...]:
    """Where git does not know the user, the merge goes under the name on the work."""
    try:
        run_git(clone, "var", "GIT_COMMITTER_IDENT")
    except GitError:
        name, email = inspect_git(clone, "log", "-1", "--format=%cn%n%ce", head).split("\n")[:2]
        return ("-c", f"user.name={name}", "-c", f"user.email={email}")
    return ()


def _merge_pull_request(clone: Path, branch: str, method: str) -> tuple[str, str]:
    # Looked up by branch: an address in a worker's log could be anybody's pull request.
    request = _pull_request(clone, branch)
    url, head = request["url"], request["headRefOid"]
    if request["state"] == "OPEN":
        if head != commit_of(clone, f"refs/heads/{branch}"):
            raise Refused(f"nothing was landed: {url} is not at {branch}; have the worker sync it")
        run_gh(clone, "merge", url, f"--{method}", "--match-head-commit", head)
        request = _pull_request(clone, branch)
    if request["state"] != "MERGED":
        waits = request["state"] == "OPEN"
        raise Refused(f"{url} is {'queued; land again once it merges' if waits else 'closed'}")
    return head, url


def _pull_request(clone: Path, branch: str) -> Any:
    return json.loads(run_gh(clone, "view", branch, "--json", "state,url,headRefOid"))


def run_gh(clone: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["gh", "pr", *arguments],
            cwd=clone,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=_GH_SECONDS,
        )
    except FileNotFoundError:
        raise Refused("a direct-PR project lands through gh; install it and log in") from None
    except subprocess.TimeoutExpired:
        raise Refused("gh did not answer; land again to see whether it merged") from None
    if done.returncode:
        raise Refused(f"gh pr {arguments[0]} failed: {one_line(done.stderr)}")
    return done.stdout
