"""Registering a project: a clone under ``projects/``, and a row that says how its work lands."""

import os
import shutil
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from backend.core.files import append_line, read_text
from backend.core.git import GitError, commit_of, inspect_git, run_git
from backend.core.text import one_line
from backend.crew.credentials import without_login
from backend.crew.own import Refused, checked_name
from backend.home.backlog import utc_date
from backend.home.locks import locked
from backend.home.paths import Home
from backend.home.projects import Project, format_project, parse_projects

MODES = ("local-only", "direct-PR")
FETCH_SECONDS = 30

_LOCK_SECONDS = 600


def add_project(home: Home, name: str, source: str, mode: str = MODES[0]) -> Project:
    clone = home.projects / checked_name(name, "a project's name")
    if os.path.exists(local := os.path.expanduser(source)):
        source = os.path.realpath(local)
        if mode == "direct-PR":
            source = _where_pull_requests_go(source)
    with project_lock(home, name):
        known = registered(home).get(name)
        if clone.exists() and (origin := origin_of(clone)) != source:
            raise Refused(
                f"{name} is already a clone of {without_login(origin)}; choose another name"
            )
        if known and known.mode != mode:
            raise Refused(f"{name} is already {known.mode}; change that in data/projects.md")
        if not clone.exists():
            _clone(source, clone)
        project = known or Project(name, mode, about=f"from {one_line(without_login(source))}")
        if not known:
            append_line(home.data / "projects.md", format_project(project, utc_date(time.time())))
    return project


def registered(home: Home) -> dict[str, Project]:
    return parse_projects(read_text(home.data / "projects.md") or "")


def find_project(home: Home, name: str) -> Project:
    projects = registered(home)
    if name not in projects or not (home.projects / name).is_dir():
        known = ", ".join(projects) or "none"
        raise Refused(
            f"there is no project {name} (registered: {known}); "
            f"add it with cockpit project add {name} SOURCE"
        )
    if projects[name].mode not in MODES:
        raise Refused(f"mark {name} as [{'] or ['.join(MODES)}] in data/projects.md")
    return projects[name]


def project_lock(home: Home, name: str) -> AbstractContextManager[Path]:
    """git does not order two changes to one repository's worktrees or branches, so we do."""
    return locked(home.state / f".project-{name}.lock", _LOCK_SECONDS)


def base_branch(clone: Path | str) -> str:
    """Return the branch that work lands on: the source's default, whatever it is called."""
    try:
        return inspect_git(clone, "config", "cockpit.base").strip()
    except GitError:
        return inspect_git(clone, "symbolic-ref", "--short", "HEAD").strip()


def origin_of(clone: Path) -> str:
    return inspect_git(clone, "config", "--default=", "remote.origin.url").strip()


def _clone(source: str, clone: Path) -> None:
    draft = clone.with_name(f".{clone.name}.{os.getpid()}.cloning")
    for stale in clone.parent.glob(f".{clone.name}.*.cloning"):
        shutil.rmtree(stale, ignore_errors=True)
    try:
        run_git(clone.parent, "clone", "--quiet", "--origin=origin", "--", source, draft.name)
        if not commit_of(draft, "HEAD"):
            # A bare repository's HEAD often names a branch that nobody ever pushed.
            listing = ("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/origin")
            branches = inspect_git(draft, *listing).split()
            if len(branches) != 1:
                lack = "no default branch" if branches else "no commits yet; make one first"
                raise Refused(f"{without_login(source)} has {lack}")
            run_git(draft, "checkout", "--quiet", branches[0], "--")
        run_git(draft, "config", "cockpit.base", base_branch(draft))
        draft.rename(clone)
    except GitError as error:
        raise Refused(
            f"cannot clone {without_login(source)}: {without_login(str(error))}"
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _where_pull_requests_go(source: str) -> str:
    """A checkout has no pull requests, and workers must not push into it. Its origin has them."""
    if not os.path.exists(os.path.join(source, ".git")):
        return source
    if origin := origin_of(Path(source)):
        beside = os.path.join(source, origin)
        return os.path.realpath(beside) if os.path.exists(beside) else origin
    raise Refused(f"{source} has no origin for pull requests; give its URL, or use local-only")


def catch_up(clone: Path) -> None:
    """Bring the base branch up to its source, if that can be reached and is simply ahead."""
    base = base_branch(clone)
    with suppress(GitError):
        run_git(clone, "fetch", "--quiet", "origin", timeout=FETCH_SECONDS)
        if commit_of(clone, f"refs/remotes/origin/{base}") != commit_of(clone, "HEAD"):
            fast_forward(clone, f"refs/remotes/origin/{base}")


def fast_forward(clone: Path, commit: str) -> None:
    base = base_branch(clone)
    if inspect_git(clone, "branch", "--show-current").strip() != base:
        raise GitError(f"{clone} is not on {base}; switch it back first")
    # Whatever git's settings say, the branch moves and no file of the user's is written over.
    plainly = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
    run_git(clone, "merge", "--quiet", *plainly, commit)
