import os
import signal
import subprocess

import pytest

from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.first_mate import pick_first_mate
from backend.fleet.follow import Follower
from backend.home.calm import write_calm
from backend.tmux.panes import list_panes
from tests.support.fleet import RECORDER
from tests.support.waiting import until


def words(snapshot):
    return {task.id: condition_of(task).word for task in snapshot.tasks.values()}


def test_s17_a_closed_window_and_an_exited_agent_stop_working(fleet, following):
    agents = {name: fleet.task(name, "working: hard") for name in "acde"}
    wrapped = (
        f"{fleet.program('claude', RECORDER, fleet.scratch / 'b')} & echo $! > {fleet.scratch}/pid"
    )
    fleet.window("fm-b", f"{wrapped}; wait; exec sh".replace(" & ", " </dev/tty & "))
    fleet.record("b", "working: hard")
    for name in "abcde":
        fleet.busy(name, "busy")
    run = following()
    run.until(
        lambda s: s.tasks["b"].endpoint.agent == "alive" and set(words(s).values()) == {"working"}
    )
    fleet.server.run("kill-window", "-t", agents["a"].pane)
    os.kill(int(until((fleet.scratch / "pid").read_text)), signal.SIGKILL)
    wanted = {"a": "gone", "b": "exited", "c": "working", "d": "working", "e": "working"}
    snapshot = run.until(lambda snapshot: words(snapshot) == wanted)
    assert [need[:2] for need in snapshot.needs] == [("dead", "a"), ("dead", "b")]
    assert all(need.summary.startswith("was working, but") for need in snapshot.needs)


def test_s19_the_other_decision_stays_also_after_a_restart(fleet, following):
    fleet.task("a", "needs-decision [key=one]: first?", "needs-decision [key=two]: second?")
    run = following()
    fleet.log("a", "working: more", "and some prose", "resolved [key=one]: yes")
    for each in (run, following()):
        each.until(lambda s: [(n.key, n.summary) for n in s.needs] == [("two", "second?")])


def test_s25_a_mount_with_no_file_events(fleet, following, monkeypatch):
    monkeypatch.setattr(Follower, "_watch_files", lambda _: None)
    fleet.task("a", "working: x")
    run = following()
    fleet.log("a", "blocked: y")
    fleet.task("b", "working: z")
    run.until(lambda s: words(s) == {"a": "blocked", "b": "working"} and len(s.timeline) == 3)


def test_file_events_alone_are_enough(fleet, following, monkeypatch):
    monkeypatch.setattr("backend.fleet.follow._FIRST_SURVEY_SECONDS", 600)
    fleet.task("a", "working: x")
    run = following(sweep=600)
    # The watch starts a moment after the first snapshot, so write until it hears.
    until(lambda: write_calm(fleet.home, True) or run.snapshots[-1].calm)
    fleet.log("a", "failed: y")
    run.until(lambda snapshot: words(snapshot) == {"a": "failed"})
    fleet.home.task_file("a", "meta").unlink()
    run.until(lambda snapshot: not snapshot.tasks)


def test_a_stopped_server_holds_back_no_question(fleet, following):
    agent = fleet.task("a", "working: x")
    run, server = following(), int(agent.ask("#{pid}"))
    os.kill(server, signal.SIGSTOP)
    try:
        fleet.log("a", "needs-decision: still there?")
        run.until(lambda snapshot: snapshot.needs)
    finally:
        os.kill(server, signal.SIGCONT)


def test_the_first_mate_is_found_under_a_shell(fleet):
    program = fleet.program("claude", RECORDER, fleet.scratch / "received")
    pane = fleet.window("any", f"{program} </dev/tty & echo $! > {fleet.home.state}/.lock; wait")
    found = until(lambda: (mate := fleet.snapshot().first_mate).endpoint.pane and mate)
    assert (found.lock, found.target, found.endpoint.pane.id) == ("live", "firstmate:any", pane)


@pytest.mark.parametrize(
    ("lock", "state"), [("1\n", "stale"), ("2147483646", "stale"), ("soon", "free"), ("", "free")]
)
def test_a_lock_that_leads_nowhere_names_no_pane(fleet, lock, state):
    fleet.agent("bystander")
    (fleet.home.state / ".lock").write_text(lock)
    mate = fleet.snapshot().first_mate
    assert (mate.lock, mate.endpoint.pane) == (state, None)
    assert first_mate_condition(mate).word in ("gone", "unknown")


def test_a_first_mate_outside_tmux_can_be_picked(fleet):
    agent = fleet.agent("mine")
    command = f"exec {fleet.program('claude', '-c', 'print(flush=True); input()')}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, shell=True, start_new_session=True, **pipes) as outside:
        outside.stdout.readline()
        (fleet.home.state / ".lock").write_text(f"{outside.pid}\n")
        assert "not on this tmux server" in fleet.snapshot().first_mate.endpoint.why_no_view
        pick_first_mate(fleet.home, next(p for p in list_panes(fleet.tmux) if p.window == "mine"))
        mate = fleet.snapshot().first_mate
    assert (mate.lock, mate.picked, mate.endpoint.pane.id) == ("live", True, agent.pane)
