"""A request to a secondmate, carried through recovery and escalation to its resolution."""

import os

import pytest

from backend.home.capabilities import LATEST
from backend.home.replies import delivery_file, read_reply, replies_dir, update_reply
from backend.home.status import read_status
from backend.watch.rounds import Rounds
from backend.watch.timing import Timing
from tests.crew.own import run
from tests.support.composer_agent import start_task


class Request:
    def __init__(self, own, crew):
        self.home, self.mate = own.home, start_task(crew, "docs", kind="secondmate")
        run("send", "docs", "Which pages are stale?")
        (self.corr,) = [name for name in os.listdir(replies_dir(own.home)) if name[0] != "."]
        self._rounds = Rounds(own.home, own.tmux, Timing())

    def set(self, **fields):
        update_reply(self.home, self.corr, **fields)

    def next_phase(self):
        self._rounds()
        return read_reply(self.home, self.corr).phase

    def open_notes(self):
        return [event.note for event in read_status(self.home, "docs", LATEST).decisions()]


@pytest.fixture
def asked(own, crew, monkeypatch):
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    return Request(own, crew)


def test_one_reminder_then_escalation_then_a_late_reply(asked, crew):
    assert asked.next_phase() == "awaiting_report"
    asked.set(delivered_epoch=1)
    assert [asked.next_phase(), asked.next_phase()] == ["recovery_sent"] * 2
    asked.set(recovery_sent_epoch=1)
    assert [asked.next_phase(), asked.next_phase()] == ["escalated"] * 2
    assert sum("REPOST REQUIRED" in turn for turn in asked.mate.turns) == 1
    assert asked.open_notes() == [
        f"pending-reply-missed: task=docs pending-reply-id={asked.corr} "
        "request=Which pages are stale?"
    ]
    crew.log("docs", f"done: corr={asked.corr} see data/x/report.md")
    assert asked.next_phase() == "resolved" and asked.open_notes() == []
    assert read_reply(asked.home, asked.corr).fields["resolved_via"] == "document"


def test_a_reminder_that_cannot_be_typed_escalates(asked, crew):
    crew.server.new_pane("sleep 600")
    crew.server.run("kill-pane", "-t", asked.mate.pane)
    asked.set(delivered_epoch=1)
    assert [asked.next_phase(), asked.next_phase()] == ["recovery_failed", "escalated"]
    assert asked.open_notes()[0].startswith("pending-reply-recovery-delivery-failed:")


def test_a_watcher_that_died_while_reminding_does_not_remind_again(asked):
    asked.set(phase="recovery_sending")
    assert [asked.next_phase(), asked.next_phase()] == ["recovery_unknown", "escalated"]
    assert not any("REPOST" in turn for turn in asked.mate.turns)


def test_a_delivery_that_was_never_confirmed_escalates(asked):
    asked.set(delivered_epoch="")
    delivery_file(asked.home, asked.corr).write_text("attempted=1\n")
    assert [asked.next_phase(), asked.next_phase()] == ["delivery_unknown", "escalated"]
