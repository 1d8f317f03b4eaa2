"""The composer, receipts, answers and notes, as a captain uses them."""

import os
import shlex
import signal
import sys
import time

from backend.home.inbox import acknowledge_note, read_notes, reply_to_note
from backend.home.replies import reply_ids
from backend.home.wakes import queue_path
from backend.send.drafts import load_draft, load_history
from backend.send.marker import SEPARATOR
from tests.crew.own import commit, git, make_repository
from tests.support.captain import DELETE, DOWN, ENTER, ESCAPE, LEAVE, PALETTE, UP, pasted
from tests.support.composer_agent import start_agent, start_task
from tests.support.pi import MockModel, needs_pi, start_pi
from tests.support.waiting import until

MARK = f"[fm-from-firstmate]{SEPARATOR}"


def talking_mate(fleet):
    agent = start_agent(fleet, "bridge")
    pid = fleet.server.run("display-message", "-p", "-t", agent.pane, "#{pane_pid}")
    (fleet.home.state / ".lock").write_text(f"{pid}\n")
    fleet.beat()
    return agent


def test_a_message_shows_its_wire_form_and_gets_a_receipt(fleet, mate, open_app):
    worker = start_task(fleet, "api")
    captain = open_app("--task", "api")
    captain.press("mquit first; q?\nthen C-c")
    captain.sees("MARKED → api", "typed into its pane", "[fm-from-firstmate]<U+2063>quit first")
    captain.press(ENTER, "f")
    captain.sees("first mate · claude · viewing")
    captain.sees_row("api", "delivered")
    assert worker.turns == [f"{MARK}quit first; q?\nthen C-c"]
    captain.press("q")
    captain.exit_code()
    (told,) = until(lambda: read_notes(fleet.home))
    assert "sent to api: quit first" in told.body


def test_it_says_why_text_goes_unmarked_or_a_command_goes_as_prose(fleet, mate, open_app):
    start_task(fleet, "api")
    start_task(fleet, "docs", kind="secondmate")
    captain = open_app("--task", "api")
    captain.press("m/tmp/x.log has it")
    captain.sees("UNMARKED → api", "a leading / makes a command")
    captain.press(ESCAPE, DOWN, "m/compact")
    captain.sees("MARKED → docs", "corr=", "as prose")


def test_a_draft_is_kept_for_each_recipient_and_survives_a_crash(fleet, mate, open_app):
    worker = start_task(fleet, "api")
    captain = open_app()
    captain.press("mfor the mate", ESCAPE, DOWN, "mfor the worker")
    captain.until(lambda: load_draft(fleet.home, "api") == "for the worker")
    os.kill(captain.term.process.pid, signal.SIGKILL)
    captain = open_app()
    captain.press("m")
    captain.sees("YOUR WORDS → first mate", "for the mate")
    captain.press(ESCAPE, DOWN, "m, really", ENTER)
    captain.sees_row("api", "delivered")
    captain.press("m")
    captain.sees("your message")
    captain.press(UP, "!", ENTER)
    captain.until(lambda: len(worker.turns) == 2)
    assert worker.turns == [f"{MARK}for the worker, really{end}" for end in ("", "!")]


def test_the_captains_editor_can_write_it(fleet, mate, open_app):
    worker = start_task(fleet, "api")
    append = "import sys; open(sys.argv[1], 'a').write(' and more\\n')"
    editor = shlex.join([sys.executable, "-c", append])
    captain = open_app("--task", "api", env={"VISUAL": editor})
    captain.press("msome\x07")
    captain.sees("some and more")
    captain.press(ENTER)
    captain.until(lambda: worker.turns == [f"{MARK}some and more"])


def test_s5_a_long_paste_goes_whole_and_one_over_the_limit_is_refused(fleet, mate, open_app):
    worker = start_task(fleet, "api")
    captain, text = open_app("--task", "api"), "\n".join(["a line of sixty " * 4] * 1900)
    captain.press("m", pasted("x" * (1 << 20) + "x"))
    captain.sees("nothing was pasted")
    captain.press(pasted(text), ENTER)
    captain.until(lambda: worker.turns)
    assert worker.turns == [MARK + text]


def test_s2_a_message_that_could_not_go_is_kept_and_sent_later(fleet, mate, open_app):
    worker = start_task(fleet, "api", "--dialog")
    captain = open_app("--task", "api")
    captain.press("mcarry on", ENTER, "mnever mind", ENTER)
    captain.until(lambda: captain.text.count("✗ api") == 2)
    assert worker.received == b""
    worker.type("\x1b")
    captain.click("✗ api")
    captain.sees("not sent: ", "→ never mind", ". send again")
    captain.press(DELETE)
    captain.sees("Sent 1")
    captain.click("✗ api")
    captain.press(".")
    captain.sees_row("✓ api", "delivered")
    assert worker.turns == [f"{MARK}carry on"]


def test_several_workers_get_one_message_and_a_receipt_each(fleet, mate, open_app):
    first, skipped, last = (start_task(fleet, name) for name in ("a", "b", "c"))
    captain = open_app("--task", "a")
    captain.press("xjjxmrebase")
    captain.sees("MARKED → 2 agents: a, c")
    captain.press(ENTER)
    captain.sees_row("✓ a ", "delivered")
    captain.sees_row("✓ c ", "delivered")
    assert (first.turns, skipped.turns, last.turns) == ([f"{MARK}rebase"], [], [f"{MARK}rebase"])


def test_three_keys_answer_a_question_and_close_it(fleet, mate, open_app):
    worker = start_task(fleet, "cart", lines=["needs-decision [key=api]: REST or gRPC?"])
    captain = open_app()
    captain.sees("REST or gRPC?")
    captain.press(" ", "a", "use REST", ENTER)
    captain.sees("nothing needs you")
    assert worker.turns == [f"{MARK}use REST"]
    assert "resolved [key=api]" in fleet.home.task_file("cart", "status").read_text()


def test_a_question_closed_meanwhile_is_not_answered_twice(fleet, mate, open_app):
    worker = start_task(fleet, "cart", lines=["needs-decision [key=api]: REST or gRPC?"])
    captain = open_app()
    captain.press(" ause ")
    captain.sees("closes [api] on delivery")
    fleet.log("cart", "resolved [key=api]: gRPC")
    captain.sees("NOTHING IS SENT", "closed meanwhile")
    captain.press("REST", ENTER, "quit", ESCAPE, "m")
    captain.until(lambda: load_history(fleet.home))
    captain.press(UP)
    captain.sees("use RESTquit")
    assert worker.received == b""


def test_words_after_an_answer_key_that_does_not_apply_run_nothing(fleet, mate, open_app):
    captain = open_app()
    captain.press("aquit, calm and", ENTER, "type")
    captain.sees("No open question is selected.", "quit, calm andtype")
    assert mate.received == b"" and not (fleet.home.config / "calm").exists()


def test_s29_rows_come_and_go_but_the_action_stays_on_its_task(fleet, mate, open_app):
    target, neighbour = start_task(fleet, "m-target"), start_task(fleet, "n-neighbour")
    captain = open_app("--task", "m-target")
    captain.press("mhello")
    fleet.record("a-new", "needs-decision: me first?")
    captain.sees("me first?", "MARKED → m-target")
    captain.press(ENTER)
    captain.until(lambda: target.turns == [f"{MARK}hello"])
    captain.press("i")
    captain.sees("Interrupt m-target?")
    fleet.home.task_file("m-target", "meta").unlink()
    captain.sees("Cancelled: m-target is no longer in the fleet")
    captain.press("y")
    captain.sees("m-target is no longer listed")
    captain.press("mlost", ENTER)
    captain.sees("NOTHING IS SENT")
    assert neighbour.received == b"" and target.received[-7:] == b"\x1b[201~\r"


def test_two_keys_leave_a_note_which_is_followed_to_its_reply(fleet, mate, open_app):
    captain = open_app()
    captain.press("n", "check the import", ENTER)
    captain.sees_row("note", "queued")
    captain.sees("no watcher runs")
    (note,) = read_notes(fleet.home)
    assert queue_path(fleet.home).read_text().count("\n") == 1 and mate.received == b""
    acknowledge_note(fleet.home, note.id)
    captain.sees_row("note", "picked up")
    reply_to_note(fleet.home, note.id, "it was the fonts")
    captain.sees("replied", "it was the fonts")


def test_a_secondmates_reply_and_its_document_show_with_no_watcher(fleet, mate, open_app):
    start_task(fleet, "docs", kind="secondmate")
    captain = open_app("--task", "docs")
    captain.press("mwhich pages are stale?", ENTER)
    captain.sees("Pending replies 1", "awaiting", "1 reply due")
    (fleet.home.data / "stale.md").write_text("# Stale pages\n\nPaying and List<T>.")
    fleet.log("docs", f"done: corr={reply_ids(fleet.home)[0]} two; see data/stale.md")
    captain.sees_row("docs", "answered")
    captain.click("replied")
    captain.press("r")
    captain.sees("Reply from docs: stale.md", "Paying and List<T>.")


def test_three_keys_ask_for_a_merge_at_the_commit_shown(fleet, open_app, plain_git, tmp_path):
    mate, repository = talking_mate(fleet), make_repository(tmp_path / "shop")
    commit(repository, "feature")
    head, url = git(repository, "rev-parse", "HEAD").strip(), "https://example.com/shop/pull/7"
    fleet.task("dark", f"done: PR {url} checks green", meta={"worktree": repository})
    captain = open_app()
    captain.press(" Mn")
    captain.press("M")
    captain.sees("Merge dark?", head)
    captain.press("y")
    (turn,) = captain.until(lambda: mate.turns)
    assert url in turn and head in turn and MARK not in turn


def test_an_escape_leaves_no_claude_worker_working_and_the_mate_is_told(fleet, mate, open_app):
    typed_to, interrupted = (start_task(fleet, name, lines=["working: on it"]) for name in "ab")
    for name in "ab":
        fleet.busy(name, "busy", at=int(time.time()))
    captain = open_app("--task", "a")
    captain.sees("2 working")
    captain.press(ENTER, "secret", ESCAPE, LEAVE, DOWN, "iy")
    captain.sees_row("○  a", "idle")
    captain.sees_row("○  b", "idle")
    assert (typed_to.received, interrupted.received) == (b"secret\x1b", b"\x1b")
    (told,) = captain.until(lambda: read_notes(fleet.home))
    assert "typed directly in the pane of a" in told.body and "secret" not in told.body


def test_away_mode_is_typed_and_other_words_warn_that_they_end_it(fleet, open_app):
    mate = talking_mate(fleet)
    captain = open_app()
    captain.press(PALETTE, "away", ENTER)
    captain.until(lambda: mate.turns == ["/afk"])
    (fleet.home.state / ".afk").write_text(f"{int(time.time())}\n")
    captain.press("mback")
    captain.sees("AWAY", "this ends away mode")
    captain.press(ESCAPE, ENTER)
    captain.sees("DIRECT → first mate", "ends away mode")


def test_an_action_that_the_home_cannot_do_stays_visible_and_says_why(fleet, mate, open_app):
    fleet.task("api")
    captain = open_app("--task", "api")
    captain.press(PALETTE, "relaunch")
    captain.sees("this home has no bin/fm-control.sh")


@needs_pi
def test_a_conversation_with_the_real_pi_agent(fleet, mate, open_app):
    with MockModel(["Aye, two lines.", "Steering now."]) as model:
        start_pi(fleet, "fm-pi", model)
        fleet.record("pi", harness="pi")
        captain = open_app("--task", "pi")
        captain.press(ENTER, "one\x1b[13;2utwo", ENTER)
        captain.sees("Aye, two lines.")
        captain.press(LEAVE, "mturn to port", ENTER)
        captain.sees("Steering now.")
        captain.sees_row("pi", "delivered")
        assert model.prompts == ["one\ntwo", f"{MARK}turn to port"]
