import os
import time

import pytest

from backend.fleet import glances
from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.reader import read_fleet
from backend.fleet.snapshot import FIRST_MATE
from backend.fleet.survey import Surveyor
from backend.home.inbox import acknowledge_note, note_path, save_note
from tests.fleet.screens import misjudged, replies
from tests.support.waiting import until

RULE, CLEAR = "─" * 40, "\x1b[H\x1b[2J"
SPINNER = "✻ Pondering… (12s · esc to interrupt)"
DIALOG = [SPINNER, RULE, " Bash command", "   rm -rf build", " Do you want to proceed?"]
DIALOG = CLEAR + "\r\n".join([*DIALOG, " ❯ 1. Yes", "   2. No"])


def idle(above, draft=""):
    return f"{CLEAR}{above}\r\n\r\n{RULE}\r\n❯ {draft}\x1b7\r\n{RULE}\x1b8"


def needs(snapshot):
    return [(need.kind, need.task, need.summary) for need in snapshot.needs]


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(glances, "ASKS_SECONDS", 0)
    monkeypatch.setattr(glances, "STUCK_SECONDS", 0)


def test_the_tuning_set_is_read_rightly():
    labelled = replies("tuning")
    assert misjudged(labelled["asks"], "asks") == []
    assert misjudged([*labelled["tells"], ""], "") == []


def test_s18_a_dialog_or_question_needs_you_until_it_is_answered(fleet, following, at_once):
    agent = fleet.task("a", "working: building", shows=idle(SPINNER))
    fleet.busy("a", "busy")
    run = following()
    run.until(lambda snapshot: snapshot.tasks["a"].glance and not snapshot.needs)
    for shows, kind, words in (
        (DIALOG, "dialog", "Do you want to proceed? Bash command: rm -rf build"),
        (idle("● Tabs or spaces?"), "asks", "Tabs or spaces?"),
    ):
        agent.show(shows)
        waiting = run.until(lambda snapshot, want=(kind, "a", words): needs(snapshot) == [want])
        assert waiting.needs[0].from_pane
        assert condition_of(waiting.tasks["a"]) == (kind, "read from the pane")
        agent.show(idle(SPINNER))
        assert condition_of(run.until(lambda s: not s.needs).tasks["a"]).word == "working"


def test_the_first_mate_can_need_you_too(fleet):
    fleet.first_mate(shows=DIALOG)
    snapshot = until(lambda: (s := fleet.snapshot()).needs and s)
    assert snapshot.needs[0][:2] == ("dialog", FIRST_MATE)
    assert first_mate_condition(snapshot.first_mate).word == "dialog"


def test_one_question_is_one_item(fleet, at_once):
    mate = fleet.first_mate(shows=idle("● a asks: Tabs or spaces?"))
    worker = fleet.task("a", "needs-decision: Tabs or spaces?", shows=idle("● Which one?"))
    until(lambda: RULE in mate.screen() and RULE in worker.screen())
    assert needs(fleet.snapshot()) == [("decision", "a", "Tabs or spaces?")]


def test_a_message_is_stuck_sooner_than_what_a_person_is_typing(fleet, at_once):
    fleet.task("b", shows=idle("● Aye.", "half a thou"))
    fleet.task("a", shows=idle("● Aye.", "[fm-from-firstmate]rebase"))
    found = until(lambda: needs(fleet.snapshot()))
    assert found == [("stuck", "a", "unsent: [fm-from-firstmate]rebase")]


def test_a_quiet_pane_is_not_captured_again(fleet, monkeypatch):
    agent = fleet.task("a", shows=idle("● Aye."))
    surveyor, metas = Surveyor(fleet.home, fleet.tmux), {"a": fleet.snapshot().tasks["a"].meta}
    until(lambda: RULE in agent.screen() and int(agent.ask("#{window_activity}")) < time.time() - 1)
    surveyor.survey(metas)
    asked = []
    monkeypatch.setattr(glances, "capture_many", lambda _, panes: asked.extend(panes) or {})
    assert surveyor.survey(metas).glances
    assert asked == []


def test_a_wake_or_note_that_lies_unread(fleet):
    home, note = fleet.home, save_note(fleet.home, "look at CI", "r1")
    os.utime(note_path(home, note), (1000, 1000))
    rows = f"900\t1\theartbeat\tx\theartbeat\n1000\t2\tcheck\tinbox:{note}\tnote\n"
    (home.state / ".wake-queue").write_text(rows + "1100\t3\tsignal\ta.status\tsignal: a\n")

    def at(now):
        return [need.summary for need in read_fleet(home, fleet.tmux, lambda: now).needs]

    assert at(1200) == []
    assert at(1400) == ["note not picked up: look at CI", "wake not picked up: signal: a"]
    acknowledge_note(home, note)
    assert len(at(1400)) == 1
    fleet.first_mate(shows=idle(SPINNER))
    until(lambda: at(1400) == [])
