"""Landing work, and never losing it."""

import subprocess
import sys

import pytest

from backend.core.errors import CockpitError
from backend.crew import captain
from tests.crew.own import commit, git, make_repository, refused, run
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


def open_request(worktree, *options):
    git(worktree, "push", "-q", "origin", "HEAD")
    argv = ["gh", "pr", "create", "--title", "Change", *options]
    return subprocess.check_output(argv, cwd=worktree, encoding="utf-8").strip()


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


def test_a_merged_pull_request_is_no_landing_for_later_commits(own):
    own.project("direct-PR")
    commit(worktree := own.start("t1"), "a.txt")
    open_request(worktree)
    run("task", "land", "t1")
    commit(worktree, "after.txt")
    assert "Write after.txt" in refused("task", "land", "t1")
    git(worktree, "fetch", "-q", "origin")
    git(worktree, "merge", "-q", "--no-edit", "origin/main")
    open_request(worktree)
    run("task", "land", "t1")
    run("task", "cleanup", "t1")
    assert (own.clone / "after.txt").exists()


def test_a_pull_request_that_a_reviewer_added_to_can_be_cleaned_up(own, tmp_path):
    origin = own.project("direct-PR")
    commit(worktree := own.start("t1"), "a.txt")
    url = open_request(worktree)
    git(tmp_path, "clone", "-q", "--branch", "fm/t1", origin, "review")
    commit(tmp_path / "review", "suggestion.txt")
    git(tmp_path / "review", "push", "-q", "origin", "HEAD", "HEAD:refs/pull/1/head")
    subprocess.check_output(["gh", "pr", "merge", url], cwd=worktree)
    git(origin, "branch", "-D", "fm/t1")
    run("task", "land", "t1")
    run("task", "cleanup", "t1")
    assert own.traces_of("t1") == []


def test_a_pull_request_into_another_branch_is_not_merged(own):
    origin = own.project("direct-PR")
    commit(worktree := own.start("t1"), "a.txt")
    open_request(worktree, "--base", "release")
    assert "into release" in refused("task", "land", "t1")
    assert git(origin, "rev-list", "--count", "main") == "1"


def test_forced_colour_does_not_reach_gh(own, monkeypatch):
    own.project("direct-PR")
    commit(worktree := own.start("t1"), "a.txt")
    open_request(worktree)
    gh = own.scratch / "bin" / "gh"
    colour = """[ -z "$CLICOLOR_FORCE$GH_FORCE_TTY" ] || printf '\\033[1m'\nexec"""
    gh.write_text(gh.read_text().replace("exec", colour, 1))
    monkeypatch.setenv("CLICOLOR_FORCE", "1")
    monkeypatch.setenv("GH_FORCE_TTY", "80")
    assert "landed t1" in run("task", "land", "t1")


def test_a_checkout_added_for_pull_requests_stands_for_its_origin(own, tmp_path):
    origin = own.project("direct-PR")
    git(tmp_path, "clone", "-q", origin, "mine")
    for _ in range(2):
        run("project", "add", "mine", tmp_path / "mine", "--mode", "direct-PR")
    assert git(own.home.projects / "mine", "remote", "get-url", "origin") == str(origin)
    said = refused("project", "add", "lone", tmp_path / "source", "--mode", "direct-PR")
    assert "has no origin" in said


@pytest.mark.parametrize("as_submodule", [True, False])
def test_commits_that_exist_only_in_a_repository_inside_are_not_lost(own, as_submodule):
    own.project()
    worktree, library = own.start("t1"), make_repository(own.scratch / "library")
    if as_submodule:
        git(worktree, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    else:
        git(worktree, "clone", "-q", library, "lib")
    commit(worktree / "lib", "fix.txt")
    git(worktree, "add", "lib")
    git(worktree, "commit", "-qm", "Use the fix")
    run("task", "land", "t1")
    assert "Write fix.txt, in lib" in refused("task", "cleanup", "t1")
    git(worktree / "lib", "push", "-q", "origin", "HEAD:refs/heads/fix")
    run("task", "cleanup", "t1")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_status_is_told_to_hide_is_not_lost(own, flag):
    own.project()
    git(worktree := own.start("t1"), "update-index", flag, "README.md")
    assert captain.would_lose(own.home, "t1") == []
    (worktree / "README.md").write_text("edited\n")
    assert "uncommitted edit README.md" in refused("task", "cleanup", "t1")


@pytest.mark.parametrize("name", ["README.md", "ignored.env"])
def test_landing_never_writes_over_a_file_in_the_clone(own, name):
    own.project()
    commit(own.start("t1"), name, "the worker's\n")
    git(own.clone, "config", "merge.autoStash", "true")
    (excluded := own.scratch / "excluded").write_text("*.env\n")
    git(own.clone, "config", "core.excludesFile", excluded)
    (own.clone / name).write_text("the captain's\n")
    assert "nothing was landed" in refused("task", "land", "t1")
    assert (own.clone / name).read_text() == "the captain's\n"


def test_the_users_merge_options_cannot_turn_a_landing_into_nothing(own):
    own.project()
    own.start("t2")
    for task_id, worktree in (("t1", own.start("t1")), ("t2", own.worktree("t2"))):
        head = commit(worktree, f"{task_id}.txt")
        git(own.clone, "config", "branch.main.mergeOptions", "--squash")
        run("task", "land", task_id)
        assert "main" in git(own.clone, "branch", "--contains", head)
