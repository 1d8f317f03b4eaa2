"""What would be lost with a task's worktree and branch, and removing them."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from backend.core.files import first_line
from backend.core.git import GitError, commit_of, inspect_git, run_git
from backend.core.text import one_line
from backend.crew.projects import base_branch
from backend.home.meta import Meta, task_ids
from backend.home.paths import Home, home_at


def losses_of(home: Home, task_id: str, meta: Meta) -> list[str]:
    """Return a line for each commit, edit and untracked file that has not landed.

    Raises if git cannot tell: not knowing is never taken for nothing.
    """
    if meta.kind == "secondmate":  # Its home is kept, but its crew would have nobody over it.
        return [f"supervision of its task {id_}" for id_ in task_ids(home_at(Path(meta.worktree)))]
    clone, worktree = meta.get("project"), Path(meta.worktree)
    heads = [commit_of(clone, f"refs/heads/{meta.get('branch')}")]
    files = []
    if worktree.exists():
        if not (worktree / ".git").exists():
            return [f"the folder {worktree}, which is no longer a git worktree"]
        heads.append(commit_of(worktree, "HEAD"))
        listing = ("-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
        for entry in inspect_git(worktree, "status", "--porcelain", *listing).split("\0")[:-1]:
            what = "untracked file" if entry.startswith("??") else "uncommitted edit"
            files.append(f"{what} {one_line(entry[3:])}")
    commits = unlanded_commits(home, task_id, clone, [head for head in heads if head])
    return [*(f"commit {commit}" for commit in commits), *files]


def unlanded_commits(home: Home, task_id: str, clone: str, heads: list[str]) -> list[str]:
    base = base_branch(clone)
    # A squashed pull request lands a branch's work without its commits.
    landed = [f"refs/heads/{base}", f"refs/remotes/origin/{base}", landed_head(home, task_id)]
    excluded = [f"^{commit}" for name in landed if name and (commit := commit_of(clone, name))]
    if not heads:
        return []
    log = inspect_git(clone, "log", "--no-show-signature", "--format=%h %s", *heads, *excluded)
    return [one_line(line) for line in log.split("\n")[:-1]]


def landed_head(home: Home, task_id: str) -> str:
    return first_line(home.task_file(task_id, "landed")).partition(" ")[0]


def remove_worktree(clone: Path, worktree: Path, branch: str = "") -> None:
    """Remove a worktree and its branch. The caller holds the project's lock."""
    # Renamed first: a half-deleted worktree would look like edits that must not be lost.
    trash = worktree.with_name(f".{worktree.name}.removed")
    shutil.rmtree(trash, ignore_errors=True)
    with suppress(FileNotFoundError):
        os.rename(worktree, trash)
    with suppress(GitError):  # git has no record of it, after an earlier try.
        run_git(clone, "worktree", "remove", "--force", "--force", str(worktree))
    if branch and commit_of(clone, f"refs/heads/{branch}"):
        run_git(clone, "branch", "--quiet", "-D", branch)
    shutil.rmtree(trash, ignore_errors=True)
