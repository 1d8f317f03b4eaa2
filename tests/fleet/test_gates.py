"""Against a stand-in for no-mistakes, which prints what the tool is documented to."""

import os

import pytest

from backend.core.git import commit_of, run_git
from backend.fleet.condition import condition_of


@pytest.fixture
def validating(fleet, tmp_path, monkeypatch):
    """Returns the task as read while the tool gives these answers."""
    tool = tmp_path / "bin" / "no-mistakes"
    tool.parent.mkdir()
    tool.write_text(f'#!/bin/sh\ncat "{tmp_path}/$2.txt"\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    fleet.task("a", "working: validating")
    fleet.busy("a", "idle")
    worktree = fleet.scratch / "worktree-a"
    run_git(worktree, "init", "-q", "--template=", "-b", "fm/a")
    who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    run_git(worktree, *who, "commit", "-qm", "x", "--allow-empty")

    def read(status, logs="", branch="fm/a"):
        head = commit_of(worktree, "HEAD")
        (tmp_path / "status.txt").write_text(f"id: r1\nbranch: {branch}\nhead: {head}\n{status}\n")
        (tmp_path / "logs.txt").write_text(logs)
        return fleet.snapshot().tasks["a"]

    return read


def test_a_runs_state_stands_over_the_log(validating):
    for status, logs, state, word in (
        ("status: running", "", "working", "working"),
        ("status: awaiting_approval\ngate: review", "", "parked", "gate"),
        ("outcome: failed", "", "failed", "failed"),
        ("outcome: checks-passed", "", "done", "done"),
        ("status: running\n  ci, running", "checks failed\nCI checks passed", "done", "done"),
        ("status: running\n  ci, running", "CI checks passed\nchecks failed", "working", "working"),
    ):
        task = validating(status, logs)
        assert (*task.current[:2], condition_of(task).word) == (state, "run-step", word)


def test_another_branchs_run_says_nothing(validating):
    assert validating("outcome: failed", branch="fm/b").current.source == "status-log"
