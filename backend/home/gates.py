"""A ship's run in no-mistakes, the optional validation pipeline."""

import re
import subprocess
from typing import NamedTuple

from backend.core.git import GitError, inspect_git

TOOL = "no-mistakes"

_ENDED = {
    "passed": ("done", "run passed"),
    "checks-passed": ("done", "checks green: PR ready for review"),
    "completed": ("done", "run completed"),
    "failed": ("failed", "run failed"),
    "cancelled": ("failed", "run cancelled"),
}
_WAITING = r"\"?(?:awaiting_approval|fix_review)\b"
_PARKED = re.compile(rf"^\s*(?:gate:|awaiting_agent:|(?:status:|state:|[\w-]+,) *{_WAITING})", re.M)
_WAITING_STEP = re.compile(rf"^\s*([\w-]+), *{_WAITING}", re.M)
_CI_STEP = re.compile(r"^\s*ci, *\"?(running|fixing)\b", re.M)
_CI_GREEN = ("CI checks passed", "no CI checks reported - still monitoring")
_CI_NOT_READY = (
    "no CI checks reported yet",
    "checks failed",
    "issues detected",
    "CI checks running",
    "re-arming CI monitor timeout",
)


class Gate(NamedTuple):
    state: str
    detail: str
    ci_not_ready: bool = False
    """CI is known to be red, pending or under repair, whatever the worker last said."""


def read_gate(worktree: str) -> Gate | None:
    """Return the state of the run for this worktree's commit, if there is one. Takes seconds."""
    try:
        branch = inspect_git(worktree, "symbolic-ref", "--quiet", "--short", "HEAD").strip()
    except GitError:
        return None
    status = _ask(worktree, "axi", "status")
    if not status.strip():
        return None
    if _field(status, "branch") == branch and _covers_head(worktree, _field(status, "head")):
        return _judge(worktree, status)
    for row in map(str.split, _ask(worktree, "runs", "--limit", "200").split("\n")):
        if len(row) > 2 and row[1] == branch and _covers_head(worktree, row[2]):
            other = ("working" if row[0] == "running" else "unknown", f"run {row[0]}")
            return Gate(*_ENDED.get(row[0], other))
    return None


def _judge(worktree: str, run: str) -> Gate:
    status = _field(run, "status")
    if outcome := _field(run, "outcome"):
        return Gate(*_ENDED.get(outcome, ("unknown", f"outcome: {outcome}")))
    if _PARKED.search(run):
        step = _WAITING_STEP.search(run)
        name = _field(run, "gate") or (step[1] if step else _field(run, "step")) or "a gate"
        return Gate("parked", f"parked at {name}")
    if status in _ENDED:
        return Gate(*_ENDED[status])
    working = Gate("working", f"validating ({status or 'active'})")
    step = _CI_STEP.search(run)
    if status == "fixing" or (step and step[1] == "fixing"):
        return working._replace(ci_not_ready=True)
    if (step or status == "ci") and _field(run, "id"):
        log = _ask(worktree, "axi", "logs", "--step", "ci", "--run", _field(run, "id"))
        green, not_ready = (max(map(log.rfind, signs)) for signs in (_CI_GREEN, _CI_NOT_READY))
        if green > not_ready:
            return Gate(*_ENDED["checks-passed"])
        return working._replace(ci_not_ready=not_ready >= 0)
    return working


def _field(run: str, name: str) -> str:
    found = re.search(rf"^[ \t]*{name}:(.*)", run, re.M)
    return found[1].strip().strip('"') if found else ""


def _covers_head(worktree: str, commit: str) -> bool:
    if not re.fullmatch(r"[0-9a-f]{4,64}", commit):
        return False
    try:
        inspect_git(worktree, "merge-base", "--is-ancestor", "HEAD", commit)
    except GitError:
        return False
    return True


def _ask(worktree: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [TOOL, *arguments],
            cwd=worktree,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
        )
    except OSError, subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")
