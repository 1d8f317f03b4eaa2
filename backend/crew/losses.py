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

_INNER_REPOSITORY, _LINK = "160000", "120000"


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
        files = _only_in(worktree)
    commits = unlanded_commits(home, task_id, clone, [head for head in heads if head])
    return [*(f"commit {commit}" for commit in commits), *files]


def unlanded_commits(
    home: Home, task_id: str, clone: str, heads: list[str], *, merged: str = ""
) -> list[str]:
    base = base_branch(clone)
    # A squashed pull request lands a branch's work without its commits.
    landed = [
        f"refs/heads/{base}",
        f"refs/remotes/origin/{base}",
        _landed_head(home, task_id),
        merged,
    ]
    excluded = [f"^{commit}" for name in landed if name and (commit := commit_of(clone, name))]
    return _commits(clone, *heads, *excluded) if heads else []


def changed_files(folder: Path, *paths: str) -> list[tuple[str, str]]:
    """Return git's two letters of status and the path, for each edit and untracked file."""
    listing = ("-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
    entries = inspect_git(folder, "status", "--porcelain", *listing, "--", *paths).split("\0")
    return [(entry[:2], entry[3:]) for entry in entries[:-1]]


def _only_in(worktree: Path) -> list[str]:
    """Return what the folder holds and its repository does not, including what status omits."""
    found = [
        f"{'untracked file' if status == '??' else 'uncommitted edit'} {name}"
        for status, name in changed_files(worktree)
    ]
    for entry in inspect_git(worktree, "ls-files", "-z", "-v", "--stage").split("\0")[:-1]:
        about, _, name = entry.partition("\t")
        tag, mode, blob, _ = about.split()
        if mode == _INNER_REPOSITORY:
            found += _only_in_inner(worktree, name)
        hidden = tag == "S" or tag.islower()  # Marked skip-worktree or assume-unchanged.
        if hidden and mode != _LINK and _differs(worktree, name, blob):
            found.append(f"uncommitted edit {name}")
    return list(map(one_line, found))


def _differs(worktree: Path, name: str, blob: str) -> bool:
    present = (worktree / name).is_file()  # A sparse checkout leaves files out.
    return present and inspect_git(worktree, "hash-object", "--", name).strip() != blob


def _only_in_inner(worktree: Path, name: str) -> list[str]:
    """Landing takes a submodule's commit id alone. The commit itself goes with the worktree."""
    if not ((inner := worktree / name) / ".git").exists():
        return []
    unpushed = _commits(inner, "HEAD", "--branches", "--not", "--remotes")
    found = [*(f"commit {commit}" for commit in unpushed), *_only_in(inner)]
    return [f"{loss}, in {name}" for loss in found]


def _commits(folder: Path | str, *selection: str) -> list[str]:
    log = inspect_git(folder, "log", "--no-show-signature", "--format=%h %s", *selection, "--")
    return [one_line(line) for line in log.split("\n")[:-1]]


def _landed_head(home: Home, task_id: str) -> str:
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
