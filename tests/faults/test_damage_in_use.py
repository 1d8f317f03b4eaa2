"""Damaged homes, as the real app and the commands meet them."""

import json
import os
import resource
import shutil
import sys

import pytest

from backend.core.files import append_line
from backend.core.settings import state_dir
from backend.home.inbox import read_notes
from backend.send import drafts, orders
from backend.send.clerk import clerk_lock
from backend.send.outbox import Outbox
from backend.send.turns import is_held
from tests.support.captain import APP, DOWN, ENTER, ESCAPE
from tests.support.composer_agent import start_task
from tests.support.fleet import cockpit
from tests.support.waiting import until

QUESTION = "still seen?"
READERS = [("status",), ("status", "--short"), ("log",), ("doctor",), ("inbox", "status")]
# A limit of 0 on a file's size fails every write, as a full disk does, and needs no mount.
FULL_DISK = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
JUMPING_CLOCK = """
import os, sys, time
offset, real = sys.argv.pop(1), time.time
time.time = lambda: real() + int(os.readlink(offset))
from cockpit.cli.main import main
sys.exit(main())
"""


@pytest.fixture
def asker(fleet, mate):
    return start_task(fleet, "good", lines=[f"needs-decision: {QUESTION}"])


def quits_cleanly(captain):
    captain.press("q")
    assert captain.exit_code() == 0
    assert not (state_dir() / "crash.log").exists()


def damage(fleet):
    home = fleet.home
    logs = {
        "torn": b"needs-decision [key=a",
        "bytes": b"blocked: \xff\xfe\0\0 \x1b]0;pwned\x07\x1b[2J\n\0\0\0",
        "huge": b"working: " + b"x" * (4 << 20),
    }
    for name in (*logs, "pipe", "loop"):
        fleet.record(name)
        (path := home.task_file(name, "status")).unlink()
        if name in logs:
            path.write_bytes(logs[name])
    os.mkfifo(home.task_file("pipe", "status"))
    home.task_file("loop", "status").symlink_to("loop.status")
    home.task_file("half", "meta").write_bytes(b"worktree=/a\0b\nharness=\x1b[2J\nwindo")
    for path in (home.task_file("fifo", "meta"), home.data / "backlog.md", home.config / "calm"):
        os.mkfifo(path)


def test_the_commands_list_what_is_damaged_and_hide_no_question(fleet, asker):
    damage(fleet)
    status = json.loads(cockpit("status", "--json").stdout)
    assert QUESTION in [need["summary"] for need in status["needs_you"]]
    assert {os.path.basename(problem["path"]) for problem in status["problems"]} == {
        *("pipe.status", "loop.status", "fifo.meta", "backlog.md", "calm")
    }
    for words in READERS:
        done = cockpit(*words)
        assert done.returncode == (words == ("doctor",)), done.stderr
        assert done.stdout and "\x1b" not in done.stdout


def test_the_app_lives_through_damage_and_a_home_that_is_removed(fleet, asker, open_app):
    home, captain = fleet.home, open_app(shows=QUESTION, size=(140, 50))
    damage(fleet)
    captain.sees(QUESTION, "torn", "UNREADABLE", "and 4 more")
    captain.press(DOWN * 12, "c", "b")
    captain.press(ESCAPE)
    home.task_file("good", "status").write_text("blocked: truncated\n")
    captain.sees("truncated", without=[QUESTION])
    (home.state / "new").write_text("blocked: replaced!\n")
    (home.state / "new").replace(home.task_file("good", "status"))
    captain.sees("replaced!", without=["truncated"])
    shutil.rmtree(home.root)
    captain.sees("the home is gone")
    captain.press("nkeep these words", ENTER)
    captain.sees("not sent")
    quits_cleanly(captain)
    assert b"\x1b]0;pwned" not in captain.raw and not home.root.exists()
    assert [order.text for order in Outbox(home, fleet.tmux).orders()] == ["keep these words"]


def test_on_a_full_disk_nothing_is_sent_and_the_text_stays(fleet, asker, open_app):
    def full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    for words in (("send", "good", "hello"), ("inbox", "note", "hello"), ("calm", "on")):
        done = cockpit(*words, preexec_fn=full)
        assert done.returncode == 1 and "too large" in done.stderr and "Errno" not in done.stderr
    captain = open_app("--task", "good", argv=[*FULL_DISK, *APP], shows=QUESTION)
    captain.press("mkeep these words")
    captain.sees("keep these words", "too large")
    captain.press(ENTER)
    captain.sees("That did not work", "too large", without=["MARKED", "Errno"])
    captain.press(ESCAPE)
    captain.sees(without=["That did not work"])
    captain.press("m")
    captain.sees("MARKED → good", "keep these words")
    captain.press(ESCAPE)
    quits_cleanly(captain)
    assert asker.received == b"" and not read_notes(fleet.home)


@pytest.mark.skipif(os.geteuid() == 0, reason="root writes to any folder")
def test_a_read_only_home_is_shown_and_refuses_notes(fleet, asker, open_app):
    fleet.home.state.chmod(0o500)
    try:
        captain = open_app(shows=QUESTION)
        captain.press("nhello", ENTER)
        captain.sees("not sent")
        quits_cleanly(captain)
    finally:
        fleet.home.state.chmod(0o700)


def test_the_app_follows_the_fleet_while_the_clock_jumps(fleet, asker, open_app):
    (offset := fleet.scratch / "offset").symlink_to("0")
    captain = open_app(argv=[sys.executable, "-c", JUMPING_CLOCK, str(offset)], shows=QUESTION)
    for seconds in (10**9, -(10**9)):
        (fleet.scratch / "next").symlink_to(str(seconds))
        (fleet.scratch / "next").replace(offset)
        fleet.log("good", f"needs-decision: at {seconds}?")
        captain.sees(f"at {seconds}?", "WATCHER DOWN")
    quits_cleanly(captain)


def test_a_line_is_never_appended_to_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "log")
    with pytest.raises(OSError, match="Not a regular file"):
        append_line(tmp_path / "log", "lost")


@pytest.mark.parametrize("own_home", [False, True])
def test_whatever_holds_a_message_is_private(fleet, home, own_home):
    if own_home:
        (home.root / ".cockpit-home").write_text("cockpit-home v1\n")
    start_task(fleet, "docs", kind="secondmate")
    outbox, before = Outbox(home, fleet.tmux), os.umask(0)
    try:
        drafts.save_draft(home, "docs", "a secret")
        drafts.add_to_history(home, "a secret")
        for order in (orders.message("docs", "a secret"), orders.note("a secret")):
            assert outbox.deliver(order).receipt.delivered
        outbox.flush()
        until(lambda: len(read_notes(home)) == 2 and not is_held(clerk_lock(home)))
    finally:
        os.umask(before)
    files = [path for top in (home.root, state_dir()) for path in top.rglob("*") if path.is_file()]
    holding = [path for path in files if b"a secret" in path.read_bytes()]
    assert len(holding) >= 8
    assert [path for path in (*holding, state_dir()) if path.stat().st_mode & 0o077] == []


def test_a_relative_state_folder_is_ignored(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", "state")
    assert state_dir() == tmp_path / ".local/state/cockpit"


@pytest.mark.parametrize(
    "name", ["..", ".", "", "../../x", "/etc/x", "a/../../b", "a\0b", "\udcff"]
)
def test_no_task_id_leaves_the_home(home, name):
    assert home.task_file(name, "meta").resolve().parent == home.state
    assert home.brief(name).resolve().parents[1] == home.report(name).resolve().parents[1]
    assert home.brief(name).resolve().parents[1] == home.data
