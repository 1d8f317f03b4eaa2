"""The first mate, the watcher and secondmates, on the scripted harness."""

import os
import signal

import pytest

from backend.core.processes import process
from backend.fleet.reader import read_fleet
from backend.home.capabilities import LATEST
from backend.home.meta import read_meta
from backend.home.paths import home_at
from backend.home.replies import read_reply, replies_dir
from backend.home.status import read_status
from backend.home.steering import handled_steers, read_steer
from backend.home.supervision import session_pid, watcher_pid
from backend.send.marker import LABEL
from tests.crew.own import refused, run
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def scripted(own, monkeypatch):
    (own.home.config / "harness").unlink()
    monkeypatch.setenv("FM_POLL", "0.1")


def shows(own, window, text):
    until(lambda: text in " ".join(own.screen(window).split()), lambda: own.screen(window))


def test_up_is_safe_to_repeat_and_down_stops_only_what_it_started(own):
    own.project()
    bystander = own.server.new_pane("sleep 600")
    assert run("up", "--harness", "scripted") == "first mate: started\nwatcher: started\n"
    pids = session_pid(own.home), watcher_pid(own.home)
    assert pids[0] == own.panes("first-mate")[0].ref.pid
    assert run("up").count("already running") == 2
    assert (session_pid(own.home), watcher_pid(own.home)) == pids
    own.start("t1")
    shows(own, "fm-t1", "Scripted worker")  # The harness that up was given is the crew's too.
    assert "1 task left running" in run("down")
    assert not any(map(process, pids)) and not session_pid(own.home)
    assert not own.panes("fm-t1")[0].dead
    assert bystander in own.server.run("list-panes", "-aF", "#{pane_id}")


def test_a_first_mate_that_died_needs_the_captain_and_one_that_was_stopped_does_not(own):
    def needs():
        return [(need.kind, need.task) for need in read_fleet(own.home, own.tmux).needs]

    run("up", "--harness", "scripted")
    assert not needs()
    os.kill(session_pid(own.home), signal.SIGKILL)
    until(lambda: needs() == [("dead", "first mate")])
    run("down")
    assert not needs()


def test_a_restarted_first_mate_is_told_of_the_crew(own):
    own.project()
    run("up", "--harness", "scripted")
    own.start("t1", "--harness", "still")
    own.home.task_file("t1", "status").write_text("needs-decision [key=api]: REST or gRPC?\n")
    os.kill(first := session_pid(own.home), signal.SIGKILL)
    until(lambda: own.panes("first-mate")[0].dead)
    assert run("up") == "first mate: started\nwatcher: already running\n"
    assert session_pid(own.home) != first
    shows(own, "first-mate", "In flight: t1 (ship, needs-decision [key=api]: REST or gRPC?)")


def test_a_steer_is_stored_rung_and_acknowledged(own, monkeypatch):
    own.project()
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    worktree = own.start("t1", "--harness", "scripted", text='Write greet.sh to say "hello".')
    until(lambda: read_status(own.home, "t1", LATEST).last.verb == "done")
    run("send", "t1", 'Also say "ahoy".')
    (steer,) = until(lambda: handled_steers(own.home, "t1"))
    assert read_steer(steer).endswith('Also say "ahoy".')
    shows(own, "fm-t1", f"{LABEL}Firstmate instruction waiting")
    until(lambda: "ahoy" in (worktree / "greet.sh").read_text())


def test_a_secondmate_has_its_own_home_and_answers_by_correlation(own, monkeypatch):
    run("up", "--harness", "scripted")
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    run("task", "secondmate", "docs", "Keeps the manuals.")
    child = home_at(own.worktree("docs"))
    charter = (child.root / "AGENTS.md").read_text()
    assert LABEL in charter and "corr=" in charter and "Who is speaking" not in charter
    shows(own, "fm-docs", "Ahoy")
    run("send", "docs", "Which pages are stale?")
    (corr,) = [name for name in os.listdir(replies_dir(own.home)) if name[0] != "."]
    until(lambda: read_reply(own.home, corr).phase == "resolved")
    shows(own, "first-mate", "docs answers: ")

    monkeypatch.setenv("COCKPIT_AGENT", "docs")
    assert "only the first mate may" in refused("wake", "drain")
    assert "no wakes" in run("--home", child.root, "wake", "drain")
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    watcher = until(lambda: watcher_pid(child))
    run("task", "cleanup", "docs")
    assert not process(watcher) and (child.root / "AGENTS.md").exists()
    assert "docs" not in (own.home.data / "secondmates.md").read_text()


def test_after_a_try_with_the_scripted_harness_a_real_first_mate_gets_real_workers(own):
    own.project()
    run("up", "--harness", "scripted")
    assert "cockpit down first" in refused("up", "--harness", "still")
    run("down")
    run("up", "--harness", "still")
    own.start("t1")
    assert read_meta(own.home, "t1").harness == "still"
