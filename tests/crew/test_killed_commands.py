"""kill -9 before each step of a command: no work is lost, and the same command finishes the job."""

import itertools
import signal
import subprocess

import pytest

from backend.home.meta import read_meta
from tests.crew.own import attempt, commit, doomed, git, run


def killed_at(step, *words):
    done = subprocess.run(doomed(step, *words), capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0


def rerun(*words, finished):
    """A kill after the last change leaves a command nothing to do but say so."""
    ran = attempt(*words)
    assert ran.code == 0 or finished in ran.err, ran.err


@pytest.fixture(autouse=True)
def as_first_mate(own, monkeypatch):
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    (own.home.config / "fleet-ledger").touch()


def logged(own, task_id):
    return {row["event"] for row in own.ledger() if row["task"] == task_id}


def test_start(own):
    own.project()
    own.start("first")
    for step in itertools.count(1):
        task_id, worktree = f"t{step}", own.worktree(f"t{step}")
        words = ("task", "start", task_id, "--project", "shop", "Do the work.")
        if not killed_at(step, *words):
            break
        if began := bool(own.panes(f"fm-{task_id}")):
            (worktree / "early.txt").write_text("the worker was quick")
        rerun(*words, finished="already in flight")
        assert read_meta(own.home, task_id).worktree == str(worktree)
        assert git(worktree, "branch", "--show-current") == f"fm/{task_id}"
        assert [pane.dead for pane in own.panes(f"fm-{task_id}")] == [False]
        assert own.row(task_id).state == "in_flight"
        assert (own.home.data / "backlog.md").read_text().count(f" {task_id} - ") == 1
        assert "Do the work." in own.home.brief(task_id).read_text()
        assert (worktree / "early.txt").exists() == began
        assert logged(own, task_id) == {"task.dispatched"}
    assert step > 15


@pytest.mark.parametrize("mode", ["local-only", "direct-PR"])
def test_land(own, mode):
    own.project(mode)
    for step in itertools.count(1):
        task_id = f"t{step}"
        worktree = own.start(task_id)
        head = commit(worktree, f"{task_id}.txt")
        if mode == "direct-PR":
            git(worktree, "push", "-q", "origin", f"fm/{task_id}")
            subprocess.check_output(["gh", "pr", "create", "--title", task_id], cwd=worktree)
        else:
            commit(own.clone, f"meanwhile-{step}.txt")  # So that landing is a true merge.
        if not killed_at(step, "task", "land", task_id):
            break
        assert git(worktree, "rev-parse", "HEAD") == head
        run("task", "land", task_id)
        assert git(own.clone, "log", "--format=%s", "--", f"{task_id}.txt").count(task_id) == 1
        assert git(own.clone, "status", "--porcelain") == ""
        assert "task.merged" in logged(own, task_id)
        run("task", "cleanup", task_id)
        assert own.traces_of(task_id) == []
    assert step > 8


def test_cleanup(own):
    own.project()
    own.start("keeps-the-server-up")
    for step in itertools.count(1):
        task_id = f"t{step}"
        commit(own.start(task_id), f"{task_id}.txt")
        own.home.task_file(task_id, "status").write_text("done: ready\n")
        run("task", "land", task_id)
        if not killed_at(step, "task", "cleanup", task_id):
            break
        rerun("task", "cleanup", task_id, finished="there is no task")
        assert own.traces_of(task_id) == []
        assert (own.row(task_id).state, own.row(task_id).local_note) == ("done", "local main")
        assert (own.clone / f"{task_id}.txt").exists()
        assert "task.cleaned_up" in logged(own, task_id)
    assert step > 12
