"""A task's work as a diff against its base, with what is uncommitted and untracked.

An agent controls its worktree's git settings, and those can name programs. So the files are
compared from a scratch repository that borrows the objects and the index, and no settings.
"""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError
from backend.core.files import open_regular
from backend.core.git import GitError, commit_of, inspect_git
from backend.fleet.patch import MAX_FILE_BYTES, FileDiff, parse_patch, untracked_diff
from backend.home.meta import Meta

__all__ = ["Diff", "FileDiff", "task_diff"]

MAX_DIFF_BYTES = 32 << 20
MAX_UNTRACKED_FILES = 5000

# The settings that say how files on disk are to be read, none of which names a program.
_BORROWED = ("autocrlf", "eol", "filemode", "symlinks", "ignorecase", "precomposeunicode")


class Diff(NamedTuple):
    base: str
    """The branch that the work is compared with."""
    branch: str
    """Empty on a detached HEAD."""
    commits: int
    files: tuple[FileDiff, ...]
    omitted: str = ""
    """What was left out for its size, in words."""

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)


def task_diff(meta: Meta) -> Diff:
    """Return the diff of a task's worktree from where it left its base. Nothing is fetched."""
    if meta.remote_host:
        raise CockpitError(f"its worktree is on {meta.remote_host}; only local work has a diff")
    if not os.path.isdir(meta.worktree):
        raise CockpitError(f"its worktree, {meta.worktree or 'which is not recorded'}, is gone")
    worktree = Path(os.path.realpath(meta.worktree))
    asked = (
        "--show-toplevel",
        "--absolute-git-dir",
        "--git-path",
        "objects",
        "--show-object-format",
    )
    has_git = os.path.lexists(worktree / ".git")
    answer = inspect_git(worktree, "rev-parse", *asked).splitlines() if has_git else []
    if len(answer) != 4 or not os.path.exists(answer[0]) or not worktree.samefile(answer[0]):
        raise CockpitError(f"{worktree} is not the top of a git worktree")
    _, git_dir, objects, hashes = answer
    listed = inspect_git(worktree, "config", "--list", "-z").split("\0")
    settings = dict(item.partition("\n")[::2] for item in listed)
    base, commit = _base(worktree, settings.get("cockpit.base", ""), meta.get("project"))
    with tempfile.TemporaryDirectory(prefix="cockpit-diff-") as folder:
        scratch = Path(folder)
        _borrow(scratch, Path(git_dir), worktree / objects, hashes)
        patch = _patch(scratch, worktree, commit, settings)
    omitted = [f"what follows the first {MAX_DIFF_BYTES >> 20} MB"] * (len(patch) == MAX_DIFF_BYTES)
    files, room = parse_patch(patch), MAX_DIFF_BYTES - len(patch)
    others = inspect_git(worktree, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    for count, name in enumerate(others[:-1]):
        if count == MAX_UNTRACKED_FILES or room <= 0:
            omitted.append(f"{len(others) - 1 - count:,} untracked files")
            break
        files.append(untracked_diff(worktree, name))
        room -= sum(map(len, files[-1].lines))
    return Diff(
        base,
        inspect_git(worktree, "branch", "--show-current").strip(),
        int(inspect_git(worktree, "rev-list", "--count", f"{commit}..HEAD", "--")),
        tuple(sorted(files, key=lambda file: file.path)),
        " and ".join(omitted),
    )


def _base(worktree: Path, configured: str, project: str) -> tuple[str, str]:
    """Return the base branch, and the newest commit that HEAD shares with it here or at origin."""
    refs = inspect_git(
        worktree,
        "for-each-ref",
        "--format=%(refname) %(symref)",
        "refs/heads",
        "refs/remotes/origin",
    )
    targets = dict(line.partition(" ")[::2] for line in refs.splitlines())
    default = targets.get("refs/remotes/origin/HEAD", "").removeprefix("refs/remotes/origin/")
    names = [configured, default, "main", "master"]
    if os.path.isdir(project) and not (configured or default):
        with suppress(GitError):
            names.append(inspect_git(project, "branch", "--show-current").strip())
    for name in names:
        if tips := [
            r for r in (f"refs/heads/{name}", f"refs/remotes/origin/{name}") if r in targets
        ]:
            with suppress(GitError):
                return name, inspect_git(worktree, "merge-base", "HEAD", *tips).strip()
    if not commit_of(worktree, "HEAD"):
        raise CockpitError(f"{worktree} has no commit yet, so there is nothing to compare with")
    raise CockpitError(f"{worktree} shares no history with origin's default branch, main or master")


def _borrow(scratch: Path, git_dir: Path, objects: Path, hashes: str) -> None:
    (scratch / "refs").mkdir()
    (scratch / "objects" / "info").mkdir(parents=True)
    (scratch / "objects" / "info" / "alternates").write_bytes(os.fsencode(objects) + b"\n")
    (scratch / "info").mkdir()
    # This outranks the worktree's attributes, which could pass a change off as binary.
    (scratch / "info" / "attributes").write_text("* !diff !filter\n")
    (scratch / "HEAD").write_text("ref: refs/heads/none\n")
    (scratch / "config").write_text(
        f"[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat={hashes}\n"
    )
    for index in (git_dir / "index", *git_dir.glob("sharedindex.*")):
        if source := open_regular(index):
            with source, open(scratch / index.name, "wb") as copy:
                shutil.copyfileobj(source, copy)
                copy.flush()
                # By the index's time git knows which files may have changed within its last tick.
                written = os.fstat(source.fileno()).st_mtime_ns
                os.utime(copy.fileno(), ns=(written, written))


def _patch(scratch: Path, worktree: Path, commit: str, settings: dict[str, str]) -> bytes:
    options = [f"core.{key}={value}" for key in _BORROWED if (value := settings.get(f"core.{key}"))]
    options += [f"core.bigFileThreshold={MAX_FILE_BYTES}", "diff.suppressBlankEmpty=false"]
    inspect_git(
        worktree,
        *(f"--git-dir={scratch}", f"--work-tree={worktree}"),
        *(word for option in options for word in ("-c", option)),
        *("diff-index", "--patch", "--find-renames", "--no-prefix", f"--output={scratch}/patch"),
        *("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", commit, "--"),
        timeout=30,
    )
    with open(scratch / "patch", "rb") as file:
        return file.read(MAX_DIFF_BYTES)
