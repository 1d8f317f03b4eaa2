"""Wakes: raised, delivered, kept until acknowledged, and never typed over the captain."""

import itertools
import os
import subprocess

from backend.core.files import read_text
from backend.crew.own import session_started
from backend.home import ledger
from backend.home.steering import write_steer
from backend.home.supervision import beacon
from backend.watch.queue import drain, seen_path
from backend.watch.rouse import Rouser
from backend.watch.signals import signal_new_lines
from tests.crew.own import commit, doomed, refused, run
from tests.support.composer_agent import start_agent, start_task
from tests.support.waiting import until


def first_mate(crew, *options, harness="claude"):
    agent = start_agent(crew, "bridge", *options, harness=harness)
    pid = crew.server.run("display", "-pt", agent.pane, "#{pane_pid}")
    (crew.home.state / ".lock").write_text(f"{pid}\n")
    return agent


def wake_with(own, text):
    return until(lambda: [wake for wake in own.wakes() if text in wake], own.wakes)


def test_a_file_event_raises_a_wake_that_rouses_the_first_mate(own, crew, watch):
    mate = first_mate(crew)
    crew.record("t1", "note: first")
    watch(FM_POLL=600)  # So that only a file event can explain what follows.
    until(lambda: mate.turns)
    crew.log("t1", "working: routine", "resolved [key=a]: answered: yes", "done: $(ignore this)")
    until(lambda: len(mate.turns) == 2)
    line = "\u2063FIRSTMATE_OP: v1 watcher: 1 wake (signal t1). Run cockpit wake drain."
    assert mate.turns[1] == line
    log = own.home.state / ".watch-deliveries.log"
    until(lambda: "t1.status: done" in (read_text(log) or ""))
    assert beacon(own.home).exists()
    assert "already running" in refused("watch")
    assert run("wake", "drain").split("\n")[:-2] == [
        "1 signal: state/t1.status: note: first",
        "2 signal: state/t1.status: done: $(ignore this)",
    ]


def test_an_acknowledgement_spares_what_came_after_the_drain(own, crew):
    crew.record("t1", "blocked: one")
    signal_new_lines(own.home, "t1")
    assert run("wake", "drain") == run("wake", "drain")
    crew.log("t1", "failed: two")
    signal_new_lines(own.home, "t1")
    run("wake", "ack", 1)
    assert [wake[-11:] for wake in own.wakes()] == ["failed: two"]


def test_half_a_line_waits_and_a_flood_is_summed_up(own):
    log = own.home.task_file("t1", "status")
    log.write_text("done: half")
    signal_new_lines(own.home, "t1")
    assert own.wakes() == []
    log.write_text("done: half and whole\n" + "".join(f"note: {n}\n" for n in range(5000)))
    signal_new_lines(own.home, "t1")
    wakes = drain(own.home)
    assert len(wakes) == 21 and "4981 earlier lines" in wakes[0].payload


def test_a_draft_is_never_typed_over(own, crew):
    mate, rouse = first_mate(crew), Rouser(own.home, own.tmux, 60)
    mate.type("half a thought")
    until(lambda: "half a thought" in mate.screen())
    crew.record("t1", "done: ready")
    signal_new_lines(own.home, "t1")
    rouse()
    assert mate.received == b"half a thought"
    mate.type("\r")
    until(lambda: "half a thought" not in mate.screen())
    rouse()
    rouse()
    assert [turn[:14] for turn in mate.turns] == ["half a thought", "\u2063FIRSTMATE_OP:"]


def test_a_busy_first_mate_or_a_dialog_is_left_alone(own, crew):
    crew.record("t1", "done: ready")
    signal_new_lines(own.home, "t1")
    for option in ("--busy", "--dialog"):
        mate = first_mate(crew, option)
        Rouser(own.home, own.tmux, 60)()
        assert mate.received == b""


def test_a_first_mate_gets_its_digest_before_any_wake(own, crew):
    mate, rouse = first_mate(crew, harness="opencode"), Rouser(own.home, own.tmux, 60)
    session_started(own.home).touch()
    crew.record("t1", "done: ready")
    signal_new_lines(own.home, "t1")
    rouse()
    assert mate.received == b""
    os.utime(session_started(own.home), (1, 1))
    rouse()
    assert mate.turns[0].startswith("FIRSTMATE_OP")  # OpenCode cannot erase a leading separator.


def test_an_ignored_wake_is_raised_again(own, crew, watch):
    mate = first_mate(crew)
    crew.record("t1", "done: ready")
    watch(FM_WAKE_REPEAT_SECS=0.05)
    until(lambda: len(mate.turns) >= 2)


def test_stalls(own, crew, watch):
    start_task(crew, "asking", lines=["needs-decision: which?"])
    start_task(crew, "busy", "--busy")
    start_task(crew, "dialog", "--dialog")
    start_task(crew, "quiet", lines=["working: on it"])
    crew.record("shut")
    watch(FM_STALE_SECS=0.2)
    wake_with(own, "quiet: quiet for")
    wake_with(own, "dialog: stopped at a dialog: Do you want to proceed?")
    wake_with(own, "shut: its window is closed")
    assert sum(wake.startswith("stale") for wake in own.wakes()) == 3


def test_a_heartbeat_comes_while_there_is_work(own, watch):
    own.project()
    run("task", "queue", "t1", "--project=shop", "Work.")
    watch(FM_HEARTBEAT=0.1)
    wake_with(own, "heartbeat: 0 tasks in flight, 1 ready to start")


def test_an_unread_steer_is_rung_three_times_and_then_reported(own, crew, watch):
    worker = start_task(crew, "t1")
    write_steer(own.home, "t1", "rebase")
    watch(FM_TASK_INBOX_GRACE_SECS=0.01)
    wake_with(own, "3 rings went unanswered")
    assert len(worker.turns) == 3 and all("instruction waiting" in t for t in worker.turns)


def test_a_watcher_killed_at_each_step_loses_no_wake(own, watch):
    (own.home.config / "fleet-ledger").touch()
    log, cursor = own.home.task_file("t1", "status"), seen_path(own.home, "t1")

    def caught_up():
        return read_text(cursor) == f"{log.stat().st_size}\n"

    for step in itertools.count(1):
        with log.open("a") as file:
            file.write(f"blocked: line {step}.\n")
        with subprocess.Popen(doomed(step, "watch")) as watcher:
            until(lambda: watcher.poll() is not None or caught_up())  # noqa: B023
            survived = watcher.poll() is None
            watcher.kill()
        if survived:
            break
        watcher = watch()
        until(lambda: caught_up() and f"line {step}." in str(own.ledger()))  # noqa: B023
        watcher.terminate()
        watcher.wait()
    drained = run("wake", "drain")
    assert step > 6 and all(f"line {n}." in drained for n in range(1, step + 1))


def test_a_look_at_the_log_during_a_cleanup_repeats_nothing(own):
    (own.home.config / "fleet-ledger").touch()
    own.home.task_file("t1", "status").write_text("done: at last\n")
    ledger.record(own.home, "cleaned_up", "t1")
    ledger.capture(own.home, "t1")
    assert [row["event"] for row in own.ledger()] == ["task.status", "task.cleaned_up"]


def test_the_ledger(own, watch, monkeypatch):
    own.project()
    own.start("before")
    assert not (own.home.state / "fleet-ledger.jsonl").exists()
    (own.home.config / "fleet-ledger").touch()
    watch()
    commit(own.start("t1"), "a.txt")
    url = "https://example.com/shop/pull/7"
    with monkeypatch.context() as worker:
        worker.setenv("COCKPIT_AGENT", "t1")
        run("task", "report", "blocked", "--key", "db", "no password")
        run("task", "report", "done", f"PR {url}")
    until(lambda: "pr_ready" in str(own.ledger()))
    run("task", "land", "t1")
    run("task", "cleanup", "t1")
    rows = own.ledger()
    assert all(list(row)[:4] == ["v", "ts", "event", "task"] for row in rows)
    assert {(row.pop("v"), type(row.pop("ts")), row.pop("task")) for row in rows} == {
        (1, int, "t1")
    }
    started = {"kind": "ship", "project": "shop", "harness": "still", "model": None}
    assert rows == [
        {"event": "task.dispatched", **started},
        {"event": "task.status", "state": "blocked", "key": "db", "text": " no password"},
        {"event": "task.status", "state": "done", "key": None, "text": f" PR {url}"},
        {"event": "task.pr_ready", "pr": url},
        {"event": "task.merged", "via": "local"},
        {"event": "task.cleaned_up"},
    ]
