"""Programs that the watcher runs."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from backend.core.files import first_line
from backend.core.processes import process
from backend.home.paths import home_at
from backend.watch.checks import Checks
from backend.watch.events import read_source, result_path, source_path
from backend.watch.listing import list_checks, list_results, list_sources
from backend.watch.timing import Timing
from backend.watch.when import watch_condition
from tests.crew.own import refused, run
from tests.support.fleet import RECORDINGS
from tests.support.waiting import until


def script(own, name, text):
    path = own.scratch / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return path


def result(own, name, number=1):
    until(result_path(own.home, name, number).exists)
    return result_path(own.home, name, number).read_text()


def test_a_checks_output_is_a_wake_and_silence_is_none(own):
    saved = own.scratch / "disk.sh"
    saved.write_bytes('#!/bin/sh\necho "full, says $COCKPIT_AGENT"\n'.encode("utf-8-sig"))
    saved.write_bytes(saved.read_bytes().replace(b"\n", b"\r\n"))
    run("check", "register", "disk", saved)
    run("check", "register", "calm", script(own, "calm.sh", "true"))
    run("check", "register", "slow", script(own, "slow.sh", "sleep 600"))
    Checks(own.home, Timing(check_limit=1))()
    assert [wake.rpartition("/")[2] for wake in own.wakes()] == [
        "disk.check.sh: full, says first-mate",
        "slow.check.sh: stopped after 1 s",
    ]


def test_a_changed_check_is_reported_and_not_run(own, watch):
    run("check", "register", "disk", script(own, "disk.sh", "true"))
    with own.home.task_file("disk", "check.sh").open("a") as file:
        file.write("touch ran\n")
    watch(FM_CHECK_INTERVAL=0.05)
    assert "not run, because it has changed" in until(own.wakes)[0]
    assert "will not run" in run("check", "list") and not (own.home.root / "ran").exists()
    run("check", "register", "disk")
    until((own.home.root / "ran").exists)


def test_a_result_is_stored_first_and_raised_until_handled(own, watch):
    source = script(own, "feed", "echo $$ > pid; echo one; echo two; exec sleep 600")
    run("event", "register", "--lines", "feed", "--", source)
    watch(FM_WAKE_REPEAT_SECS=0.05)
    until(lambda: len(own.wakes()) == 2)
    assert own.wakes() == ["check: procevent lines feed 1", "check: procevent lines feed 2"]
    assert result_path(own.home, "feed", 2).read_text() == "two\n"
    assert run("event", "handled", "feed", 1).startswith("handled")
    assert run("event", "handled", "feed", 1).startswith("already-handled")
    run("wake", "ack", 2)
    until(lambda: own.wakes() == ["check: procevent lines feed 2"], own.wakes)
    run("event", "retire", "feed")
    until(lambda: not process(int(first_line(own.home.root / "pid"))))
    assert [(row.source, row.number) for row in list_results(own.home)] == [("feed", 2)]


def test_a_source_outlives_a_killed_watcher_and_is_not_started_twice(own, watch):
    wait = "while [ ! -e go ]; do sleep 0.02; done; rm go; echo deployed; exit 3"
    run("event", "register", "deploy", "--", script(own, "deploy", f"echo $$ >> pids; {wait}"))
    watcher, pids = watch(), own.home.root / "pids"
    until(lambda: first_line(pids))
    watcher.kill()
    watcher.wait()
    watch()
    (own.home.root / "go").touch()
    assert result(own, "deploy") == "deployed\nexit status 3\n"
    until(own.wakes)
    assert len(pids.read_text().split()) == 1
    run("event", "retire", "deploy")


def arm(own, condition, *options):
    action = script(own, "act", "echo acted >> acted")
    limits = ("--interval", "0.01", *options)
    run(
        "event",
        "when",
        "ci",
        "--condition",
        condition,
        "--action",
        shlex.quote(str(action)),
        *limits,
    )
    return action


def test_a_watch_fires_once_when_its_condition_holds(own, watch):
    arm(own, "test -e green")
    watch()
    (own.home.root / "green").touch()
    assert "status: fired\n" in result(own, "when-ci")
    until(lambda: not source_path(own.home, "when-ci").exists() and own.wakes())
    assert (own.home.root / "acted").read_text() == "acted\n"


@pytest.mark.parametrize("status", ["never-true", "condition-error", "rejected", "ambiguous"])
def test_a_watch_that_must_not_act(own, status):
    condition = {"never-true": "false", "condition-error": "sh -c 'exit 7'"}.get(status, "true")
    action = arm(own, condition, *["--deadline", "0.1"] * (status == "never-true"))
    if status == "rejected":
        action.write_text(action.read_text() + "echo more\n")
    if status == "ambiguous":  # Its runner was killed while the action ran.
        (own.home.state / "when" / "when-ci.fired").touch()
    watch_condition(own.home, "when-ci", read_source(own.home, "when-ci"))
    assert f"status: {status}\n" in result(own, "when-ci")
    assert not (own.home.root / "acted").exists()


def test_bad_sources_are_refused(own):
    assert "not a program" in refused("event", "register", "x", "--", "no-such-program")
    assert "cannot be" in refused("event", "register", "../x", "--", "true")
    assert "above 0" in refused(
        "event", "when", "x", "--condition=true", "--action=true", "--stable=0"
    )
    assert list_sources(own.home) == ()


def test_a_firstmate_homes_checks_and_events_are_listed(home):
    recorded = home_at(RECORDINGS / "homes" / "away-and-events")
    assert [row.name for row in list_sources(recorded)] == ["deploy-watch"]
    assert "unhandled deploy-watch 2 " in run("--home", recorded.root, "event", "list")
    for name in ("mine.check.sh", "t1.check.sh", "t1.pr-poll", "x-watch.check.sh"):
        (home.state / name).write_text("exit\n")
    assert [(row.id, row.trouble) for row in list_checks(home)] == [
        ("mine", "it is not registered")
    ]


def test_the_worked_extension_in_the_docs(own, watch):
    page = (Path(__file__).parents[2] / "docs" / "events.md").read_text()
    program, commands = re.findall(r"```sh\n(.*?)```", page.partition("## A worked")[2], re.S)[:2]
    (own.home.root / "new-tags").write_text(program)
    source = own.project()
    subprocess.run(
        ["sh", "-e"],
        input=commands.replace(" 60", " 0.05"),
        text=True,
        cwd=own.home.root,
        check=True,
    )
    watch()
    until((own.home.state / "tags-seen").exists)
    subprocess.run(["git", "-C", source, "tag", "v1.0"], check=True)
    assert result(own, "releases") == "new tag v1.0\n"
