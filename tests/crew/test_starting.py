"""Homes, projects, and starting, queueing and holding work."""

import json
import os
import subprocess
import sys

import pytest

from backend.core import harnesses, settings
from backend.core.errors import CockpitError
from backend.core.harnesses import harness_running, harness_table
from backend.core.settings import config_path
from backend.crew import captain
from backend.crew.charter import MAX_WORDS, charter_words
from backend.home.meta import read_meta, task_ids
from backend.send.marker import LABEL
from tests.crew.own import commit, git, make_repository, refused, run
from tests.support.waiting import until


def test_init_keeps_an_edited_charter_and_refuses_a_folder_in_use(own, tmp_path):
    assert 300 < charter_words(own.home) < MAX_WORDS
    (own.home.root / "AGENTS.md").write_text("Be brief.\n")
    run("init", own.home.root)
    assert run("charter") == "Be brief.\n"
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "notes.txt").touch()
    assert "is not empty" in refused("init", tmp_path / "used")
    assert os.listdir(tmp_path / "used") == ["notes.txt"]


def test_the_portable_charter_keeps_the_authority_and_drops_the_commands(own):
    portable = run("charter", "--portable")
    assert "A merge needs the captain's word" in portable
    assert "cockpit " not in portable


@pytest.mark.parametrize(
    "words",
    [
        "up",
        "down",
        "watch",
        "charter",
        "wake drain",
        "project add shop .",
        "task start t1 --project shop work",
        "task land t1",
        "task cleanup t1",
        "check register disk",
        "event handled deploy 1",
    ],
)
def test_a_firstmate_home_refuses_and_says_what_to_do(home, words):
    before = sorted(home.root.rglob("*"))
    assert "is a firstmate home, which its own scripts run: " in refused(*words.split())
    assert sorted(home.root.rglob("*")) == before


@pytest.mark.parametrize("branch", ["trunk", "release/2"])
def test_work_lands_on_the_default_branch_whatever_its_name(own, branch):
    own.project(branch=branch)
    head = commit(own.start("t1"), "a.txt")
    assert f"on {branch} of shop" in run("task", "land", "t1")
    assert git(own.clone, "rev-parse", branch) == head


def test_a_source_that_cannot_be_used_leaves_nothing(own, tmp_path):
    git(tmp_path, "init", "-q", "empty")
    assert "no commits yet" in refused("project", "add", "shop", tmp_path / "empty")
    assert "cannot clone" in refused("project", "add", "shop", tmp_path / "absent")
    assert "cannot be a project's name" in refused("project", "add", "../up", tmp_path / "empty")
    assert os.listdir(own.home.projects) == [] and run("project", "list") == ""


def test_a_start_makes_everything_and_the_tmux_server(own):
    own.project()
    request = 'Fix `$HOME` #{pane_id} and "quotes"; (repo: other)\nMore detail.'
    worktree = own.start("login-fix", text=request)
    meta, row = read_meta(own.home, "login-fix"), own.row("login-fix")
    assert (meta.kind, meta.get("mode"), meta.harness) == ("ship", "local-only", "still")
    assert (row.state, row.repo, row.kind) == ("in_flight", "shop", "ship")
    assert git(worktree, "branch", "--show-current") == "fm/login-fix"
    assert [pane.target for pane in own.panes("fm-login-fix")] == [meta.target]
    brief = own.home.brief("login-fix").read_text()
    speaking = brief.partition("# Who is speaking to you\n")[2].partition("\n# ")[0]
    assert request in brief
    assert [line[:2] for line in speaking.strip().split("\n")] == ["1.", "2.", "3.", "4.", "5."]
    assert LABEL in speaking and "U+2063" in speaking and "`login-fix`" in speaking
    assert "already in flight" in refused("task", "start", "login-fix", "--project=shop", "again")


@pytest.mark.parametrize("fault", ["tmux", "backlog"])
def test_a_start_that_fails_leaves_nothing(own, monkeypatch, tmp_path, fault):
    own.project()
    own.start("other")
    backlog = own.home.data / "backlog.md"
    before = backlog.read_text()
    with monkeypatch.context() as broken:
        if fault == "tmux":
            (tmp_path / "file").touch()
            broken.setenv("COCKPIT_TMUX_SOCKET", str(tmp_path / "file" / "socket"))
        else:
            broken.setattr("backend.home.backlog_edit.write_atomically", lambda *_: os.mkdir("/"))
        refused("task", "start", "t1", "--project", "shop", "Do the work.")
    assert own.traces_of("t1") == [] and backlog.read_text() == before
    assert not (own.home.data / "t1").exists()
    own.start("t1")


def test_ten_tasks_started_at_once_all_come_up(own):
    own.project()
    ids = [f"t{number}" for number in range(10)]
    command = [sys.executable, "-P", "-m", "cockpit", "task", "start", "--project=shop"]
    starts = [subprocess.Popen([*command, id_, "Work."], stdout=subprocess.DEVNULL) for id_ in ids]
    assert [start.wait() for start in starts] == [0] * 10
    assert task_ids(own.home) == ids
    for id_ in ids:
        assert own.row(id_).state == "in_flight"
        (pane,) = own.panes(f"fm-{id_}")
        shown = own.server.run("display", "-pt", pane.ref.id, "#{pane_current_path}")
        assert not pane.dead and shown == str(own.worktree(id_))
    assert not own.panes("starting")


def test_blocked_work_starts_once_its_blocker_is_done(own):
    own.project()
    own.start("first")
    run("task", "queue", "second", "--project=shop", "--scout", "--blocked-by=first", "Look.")
    assert "blocked by first" in refused("task", "start", "second")
    run("task", "cleanup", "first")
    assert "a scout" in run("task", "start", "second")
    assert "Look." in own.home.brief("second").read_text()


def test_held_work_waits_and_its_worker_hears_the_answer(own):
    own.project()
    reason = "now, or (as agreed, maybe) later?"
    run("task", "queue", "prices", "--project=shop", "Publish the prices.")
    run("task", "hold", "prices", "--reason", reason)
    assert (own.row("prices").hold_reason, own.row("prices").hold_kind) == (reason, "captain")
    assert "is held" in refused("task", "start", "prices")
    run("task", "answer", "prices", "--release", "After the sale.")
    run("task", "start", "prices")
    assert "After the sale." in own.home.brief("prices").read_text()


def test_a_backlog_and_projects_saved_on_windows_keep_their_rows(own):
    own.project()
    rows = "# Backlog\n\n## IN FLIGHT\n\n## queued\n\n- [ ] old - Old work (repo: shop)\n  More.\n"
    projects = (own.home.data / "projects.md").read_text().replace("local-only", "Local-Only")
    for name, text in (("backlog.md", rows), ("projects.md", projects)):
        (own.home.data / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    run("task", "start", "old")
    assert (own.row("old").state, own.row("old").body_lines) == ("in_flight", ("More.",))
    assert "Old work\nMore." in own.home.brief("old").read_text()


def test_only_the_captains_deeds_are_reported_and_a_worker_has_no_say(own, monkeypatch):
    own.project()
    own.start("t1")
    assert own.wakes() == ["check: the captain started t1, a ship on branch fm/t1"]
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    own.start("t2")
    assert len(own.wakes()) == 1
    for agent in ("t1", "from-another-home"):
        monkeypatch.setenv("COCKPIT_AGENT", agent)
        for words in ("task land t1", "task cleanup t2", "wake ack 9", "down", "event retire x"):
            assert "only the first mate may" in refused(*words.split())


def test_the_apps_actions(own, tmp_path):
    home, tmux = own.home, own.tmux
    source = make_repository(tmp_path / "source")
    assert "registered shop" in captain.add_project(home, tmux, "shop", str(source))
    assert "a scout" in captain.start(home, tmux, "t1", "shop", "--look into it", scout=True)
    assert "promoted" in captain.promote(home, tmux, "t1", "Build it.")
    assert "held t1" in captain.hold(home, tmux, "t1", "Is it wanted?")
    commit(own.worktree("t1"), "a.txt")
    with pytest.raises(CockpitError, match=r"Write a\.txt"):
        captain.clean_up(home, tmux, "t1")
    assert "landed t1" in captain.land(home, tmux, "t1")
    assert captain.would_lose(home, "t1") == []
    assert captain.clean_up(home, tmux, "t1") == "cleaned up t1"
    deeds = [wake.split()[3] for wake in own.wakes()]
    assert deeds == ["registered", "started", "promoted", "held", "landed", "cleaned"]


def test_no_launch_line_switches_permission_prompts_off():
    words = " ".join(word for harness in harness_table().values() for word in harness.launch)
    assert not any(sign in words for sign in ("danger", "bypass", "yolo", "auto", "approv"))


def test_a_users_harness_is_known_by_what_it_launches():
    config_path().parent.mkdir(parents=True)
    config_path().write_text('[harness.mine]\nlaunch = ["env", "A=b", "/opt/aider", "--fast"]\n')
    assert harness_running("python3 /opt/aider --fast").name == "mine"


def test_a_task_cannot_take_the_name_of_a_record(own):
    own.project()
    for name in ("backlog.md", "secondmates.md", "captain.MD"):
        assert "cannot be a task id" in refused("task", "start", name, "--project", "shop", "Go.")


def test_a_worker_is_not_handed_the_mail_password_or_the_relay_token(own, monkeypatch, tmp_path):
    for name in ("FM_MAIL_PASS", "FMX_PAIRING_TOKEN"):
        monkeypatch.setenv(name, "only-for-the-first-mate")
    launch = ["sh", "-c", 'env > "$0.part"; mv "$0.part" "$0"; sleep 600', str(tmp_path / "env")]
    config_path().write_text(f"[harness.still]\nlaunch = {json.dumps(launch)}\n")
    settings._load.cache_clear()
    harnesses._table.cache_clear()
    own.project()
    own.start("t1")
    until((tmp_path / "env").exists)
    given = (tmp_path / "env").read_text()
    assert "COCKPIT_AGENT=t1" in given and "only-for-the-first-mate" not in given


def test_a_plain_answer_does_not_mark_held_work_as_done(own):
    own.project()
    run("task", "queue", "t1", "--project", "shop", "Do the work.")
    run("task", "hold", "t1", "--reason", "Now?")
    assert "--release to free it" in refused("task", "answer", "t1", "Yes, go ahead.")
    assert own.row("t1").state == "queued"
    assert run("task", "answer", "t1", "--close", "Never.") == "closed: t1\n"
