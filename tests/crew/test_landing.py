"""Landing work, and never losing it."""

import subprocess
import sys

import pytest

from backend.core.errors import CockpitError
from backend.crew import captain
from tests.crew.own import commit, git, refused, run
from tests.support.probe import Terminal


@pytest.fixture
def unlanded(own):
    own.project()
    worktree = own.start("t1")
    commit(worktree, "feature.txt")
    (worktree / "README.md").write_text("edited\n")
    (worktree / "notes").mkdir()
    (worktree / "notes" / "new idea.txt").write_text("untracked\n")
    return worktree


def intact(own, worktree):
    return (
        (worktree / "README.md").read_text() == "edited\n"
        and (worktree / "notes" / "new idea.txt").exists()
        and git(own.clone, "log", "-1", "--format=%s", "fm/t1") == "Write feature.txt"
        and [pane.dead for pane in own.panes("fm-t1")] == [False]
        and own.row("t1").state == "in_flight"
    )


def open_request(worktree):
    git(worktree, "push", "-q", "origin", "HEAD")
    created = subprocess.check_output(["gh", "pr", "create", "--title", "Change"], cwd=worktree)
    return created.decode().strip()


def test_s28_cleanup_lists_what_would_be_lost_and_keeps_it(own, unlanded):
    for _ in range(2):
        said = refused("task", "cleanup", "t1")
        assert "Write feature.txt" in said and "uncommitted edit README.md" in said
        assert "untracked file notes/new idea.txt" in said
        assert intact(own, unlanded)
    assert "Write feature.txt" in own.home.task_file("t1", "teardown-refused").read_text()
    for flag in ("--force", "--yes", "--discard"):
        with pytest.raises(SystemExit):
            run("task", "cleanup", "t1", flag)


def test_landing_the_commits_does_not_free_the_edits(own, unlanded):
    run("task", "land", "t1")
    said = refused("task", "cleanup", "t1")
    assert "README.md" in said and "feature.txt" not in said


def test_a_commit_on_no_branch_is_not_lost(own):
    own.project()
    git(worktree := own.start("t1"), "checkout", "-q", "--detach")
    commit(worktree, "adrift.txt")
    assert "Write adrift.txt" in refused("task", "cleanup", "t1")


@pytest.mark.parametrize(
    ("agent", "answer", "discarded"),
    [("", "t1", True), ("", "y", False), ("first-mate", "", False)],
)
def test_only_the_captain_is_asked_at_a_terminal(own, unlanded, agent, answer, discarded):
    argv = [sys.executable, "-P", "-m", "cockpit", "task", "cleanup", "t1"]
    with Terminal(argv, env={"COCKPIT_AGENT": agent}) as terminal:
        if not agent:
            terminal.wait_for("to keep it: ", 20)
            terminal.send(f"{answer}\r")
        terminal.wait_for("discarded t1" if discarded else "REFUSED", 20)
        assert terminal.process.wait() == (0 if discarded else 1)
    assert own.traces_of("t1") == [] if discarded else intact(own, unlanded)


def test_a_discard_covers_only_what_the_captain_saw(own, unlanded, monkeypatch):
    seen = captain.would_lose(own.home, "t1")
    (unlanded / "later.txt").touch()
    with pytest.raises(CockpitError, match=r"later\.txt"):
        captain.discard(own.home, own.tmux, "t1", seen)
    seen = captain.would_lose(own.home, "t1")
    with monkeypatch.context() as agent, pytest.raises(CockpitError, match="only the captain"):
        agent.setenv("COCKPIT_AGENT", "first-mate")
        captain.discard(own.home, own.tmux, "t1", seen)
    assert intact(own, unlanded)
    assert captain.discard(own.home, own.tmux, "t1", seen) == "discarded t1"
    assert own.traces_of("t1") == [] and own.row("t1").state == "done"


@pytest.mark.parametrize("mode", ["local-only", "direct-PR"])
def test_a_conflict_changes_nothing(own, mode):
    own.project(mode)
    for task_id, worktree in [(id_, own.start(id_)) for id_ in ("t1", "t2")]:
        commit(worktree, "README.md", f"{task_id}\n")
        if mode == "direct-PR":
            open_request(worktree)
    run("task", "land", "t1")

    def state():
        looks = (["for-each-ref"], ["status", "--porcelain"], ["worktree", "list"])
        return [git(folder, *look) for folder in (own.clone, worktree) for look in looks]

    before = state()
    assert "conflict" in refused("task", "land", "t2")
    assert state() == before and (own.clone / "README.md").read_text() == "t1\n"
    assert "Write README.md" in refused("task", "cleanup", "t2")


def test_there_must_be_something_to_land(own):
    own.project()
    own.start("ship")
    own.start("scout", "--scout")
    assert "has no commit" in refused("task", "land", "ship")
    assert "only a ship" in refused("task", "land", "scout")
    assert "in flight: scout, ship" in refused("task", "land", "shop")


def test_a_pull_request_lands_only_at_the_branchs_head(own):
    origin = own.project("direct-PR")
    commit(worktree := own.start("t1"), "a.txt")
    url = open_request(worktree)
    commit(worktree, "b.txt")
    assert "is not at fm/t1" in refused("task", "land", "t1")
    git(worktree, "push", "-q", "origin", "HEAD")
    assert url in run("task", "land", "t1")
    assert git(origin, "ls-tree", "--name-only", "main").split() == ["README.md", "a.txt", "b.txt"]
    commit(worktree, "after.txt")
    said = refused("task", "cleanup", "t1")
    assert "after.txt" in said and "b.txt" not in said


def test_a_pull_request_that_was_merged_elsewhere_is_recorded_by_landing(own):
    own.project("direct-PR")
    commit(worktree := own.start("t1"), "a.txt")
    url = open_request(worktree)
    subprocess.check_output(["gh", "pr", "merge", url], cwd=worktree)
    run("task", "land", "t1")
    run("task", "cleanup", "t1")
    assert own.row("t1").pr_url == url and (own.clone / "a.txt").exists()
