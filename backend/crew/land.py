"""Landing a task's commits. On a conflict everything stays as it was."""

from pathlib import Path

from backend.core.files import first_line, write_atomically
from backend.core.git import GitError, commit_of, inspect_git, run_git
from backend.core.text import one_line
from backend.crew.losses import remove_worktree, unlanded_commits
from backend.crew.own import Refused, crew_folder, task_record
from backend.crew.projects import base_branch, catch_up, fast_forward, project_lock
from backend.crew.pull_requests import merge_pull_request
from backend.home import ledger
from backend.home.meta import task_lock
from backend.home.paths import Home


def land_task(home: Home, task_id: str, method: str = "squash") -> str:
    """Merge a ship's branch, or its pull request by ``method``, and say where it went."""
    with task_lock(home, task_id):
        meta = task_record(home, task_id)
        if meta.kind != "ship":
            raise Refused(f"{task_id} is a {meta.kind}, and only a ship has work to land")
        clone, branch = Path(meta.get("project")), meta.get("branch")
        with project_lock(home, clone.name):
            if meta.get("mode") == "direct-PR":
                head, url = merge_pull_request(clone, branch, method)
                catch_up(clone)
                _refuse_leftovers(home, task_id, clone, branch, head, url)
                ledger.record(home, "merged", task_id, via="pr", pr=url)
            else:
                head, url = _merge_locally(home, task_id, clone, branch), ""
                ledger.record(home, "merged", task_id, via="local")
        write_atomically(home.task_file(task_id, "landed"), f"{head} {url}".rstrip() + "\n")
        return f"by merging {url}" if url else f"on {base_branch(clone)} of {clone.name}"


def _refuse_leftovers(
    home: Home, task_id: str, clone: Path, branch: str, head: str, url: str
) -> None:
    """A pull request that was merged earlier says nothing of the commits made since."""
    tip = commit_of(clone, f"refs/heads/{branch}")
    if left := unlanded_commits(home, task_id, str(clone), [tip] if tip else [], merged=head):
        raise Refused(
            f"nothing was landed: {url} is already merged, without {'; '.join(left)}. "
            "Have the worker open a new pull request"
        )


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
        last = inspect_git(clone, "log", "-1", "--no-show-signature", "--format=%cn%n%ce", head)
        name, email = last.split("\n")[:2]
        return ("-c", f"user.name={name}", "-c", f"user.email={email}")
    return ()
