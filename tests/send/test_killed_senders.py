"""kill -9 before every change that a send, a note or a report makes, one run for each."""

import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from backend.home import replies
from backend.home.inbox import read_notes
from backend.home.steering import all_steers, read_steer
from backend.send import clerk, report
from backend.send.turns import open_lock
from tests.support.composer_agent import start_task
from tests.support.waiting import until

DOOMED = Path(__file__).with_name("doomed.py")


@pytest.fixture
def runs(home, tmux, monkeypatch):
    """Yield a label after each killed run and the clerk's tidying, until a run survives."""
    monkeypatch.setattr(clerk, "GATHER_SECONDS", 0)
    monkeypatch.setattr(clerk, "_POLL_SECONDS", 0)

    def each_step(words):
        for step in itertools.count(1):
            label = f"step-{step:02}"
            argv = [sys.executable, "-P", DOOMED, str(step), *words(label)]
            run = subprocess.run(argv, capture_output=True)
            assert run.returncode in (0, -signal.SIGKILL), run.stderr
            fd = open_lock(clerk.clerk_lock(home))
            clerk.serve(home, tmux, fd)
            os.close(fd)
            assert not clerk.has_work(home)
            yield label
            if run.returncode == 0:
                assert step > 6
                return

    return each_step


def times_told(home, label):
    return sum(line.endswith(label) for note in read_notes(home) for line in note.body.split("\n"))


@pytest.mark.parametrize("route", ["typed", "inbox"])
def test_a_killed_answer_to_a_secondmate(fleet, home, outbox, runs, route, request):
    if route == "inbox":
        request.getfixturevalue("own")
    agent = start_task(fleet, "mate", kind="secondmate")
    states = set()

    def words(label):
        fleet.log("mate", f"blocked [key={label}]: which?")
        return ["send", "mate", "--resolve-key", label, label]

    for label in runs(words):
        agent.type(label.upper())  # Once this shows, so has all that came before it.
        until(lambda label=label: label.upper().encode() in agent.received)
        agent.type("\x15")
        until(lambda: "❯\n" in agent.screen(), agent.screen)
        order = next((order for order in outbox.orders() if order.text == label), None)
        state = order.receipt.state if order else "never accepted"
        states.add(state)
        steers = [read_steer(path) for path in all_steers(home, "mate")]
        typed = agent.received.count(label.encode()) + sum(label in text for text in steers)
        records = [replies.read_reply(home, corr) for corr in replies.reply_ids(home)]
        delivered = [r.epoch("delivered") is not None for r in records if r.summary == label]
        closed = home.task_file("mate", "status").read_text().count(f"resolved [key={label}]")
        found = (typed, delivered, closed, times_told(home, label))
        allowed = {
            "delivered": [(1, [True], 1, 1)],
            "unconfirmed": [(0, [False], 0, 1), (1, [False], 0, 1)],
        }
        assert found in allowed.get(state, [(0, [], 0, 0)]), (label, state)
    assert states >= {"not sent", "delivered"} and ("unconfirmed" in states) == (route == "typed")


def test_a_killed_note(fleet, home, outbox, runs):
    for label in runs(lambda label: ["inbox", "note", label]):
        states = [order.receipt.state for order in outbox.orders() if order.text == label]
        notes = [note for note in read_notes(home) if note.body == label]
        wakes = [wake for wake in fleet.snapshot().wakes if label in wake.payload]
        found = (states, len(notes), len(wakes))
        assert found in [([], 0, 0), (["not sent"], 0, 0), (["delivered"], 1, 1)], label


def test_a_killed_clerk(fleet, home, runs):
    def words(label):
        report.add_line(home, label)
        return ["clerk"]

    for label in runs(words):
        assert times_told(home, label) == 1
        assert sum(label in wake.payload for wake in fleet.snapshot().wakes) == 1


def test_the_first_mate_is_told_unasked_after_the_sender_is_killed(fleet, home, outbox):
    agent = start_task(fleet, "t1", "--ignore-enters=9")
    with subprocess.Popen([sys.executable, "-P", "-m", "cockpit", "send", "t1", "hello"]) as sender:
        until(lambda: b"hello" in agent.received)
        sender.kill()
    assert [order.receipt.state for order in outbox.orders()] == ["unconfirmed"]
    (note,) = until(lambda: read_notes(home))
    assert note.body.endswith("- (unconfirmed) sent to t1: hello")
    assert agent.received.count(b"hello") == 1
