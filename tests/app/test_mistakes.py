"""Keys pressed a moment too late, or in the wrong place, reach nobody and run nothing."""

import psutil

from backend.home.inbox import read_notes
from tests.crew.own import make_repository
from tests.support.captain import ENTER, ESCAPE, LEAVE
from tests.support.composer_agent import start_task
from tests.support.waiting import until


def test_words_for_the_first_mate_never_go_to_chosen_workers(fleet, mate, open_app):
    fleet.task("api")
    captain = open_app("--task", "api")
    captain.press("x")
    captain.sees("m message 1 chosen")
    captain.press("km")
    captain.sees("YOUR WORDS → first mate")


def test_s29_a_chosen_worker_that_goes_is_not_replaced_by_its_neighbour(fleet, mate, open_app):
    fleet.task("api")
    neighbour = fleet.task("web")
    captain = open_app("--task", "api")
    captain.press("xj")
    captain.sees("web · claude")
    fleet.home.task_file("api", "meta").unlink()
    captain.sees("Fleet 1")
    captain.press("mhello", ENTER)
    captain.sees("NOTHING IS SENT", "api is no longer in the fleet")
    assert neighbour.received == b""


def test_a_new_agent_under_the_same_name_does_not_get_the_old_ones_message(fleet, mate, open_app):
    old = fleet.task("api")
    captain = open_app("--task", "api")
    captain.press("mhello")
    captain.sees("MARKED → api")
    fleet.server.run("kill-pane", "-t", old.pane)
    fleet.agent("fm-api")
    captain.sees("NOTHING IS SENT", "replaced by a new agent")


def test_s3_typing_stops_when_the_agent_exits_to_a_shell(fleet, mate, open_app, tmp_path):
    worker = fleet.task("api", then_shell=True)
    captain = open_app("--task", "api")
    captain.press(ENTER)
    captain.sees("DIRECT → worker api")
    psutil.Process(int(worker.ask("#{pane_pid}"))).children()[0].terminate()
    captain.sees("KEYS GO NOWHERE", "left a shell")
    captain.press(f"touch {tmp_path}/oops\n", ESCAPE, ENTER, f"touch {tmp_path}/meant\n")
    captain.sees("DIRECT → the shell of worker api")
    captain.until((tmp_path / "meant").exists)
    assert not (tmp_path / "oops").exists()


def test_a_sentence_after_a_refused_enter_or_in_the_list_runs_nothing(fleet, mate, open_app):
    fleet.record("gone")
    worker = fleet.task("here")
    captain = open_app("--task", "gone")
    captain.press(ENTER, "can you check quickly")
    captain.sees("KEYS GO NOWHERE", "is closed")
    captain.press(ESCAPE, "jhi", ENTER, ESCAPE, "?")
    captain.sees("Keys")
    assert worker.received == b"" and not (fleet.home.config / "calm").exists()
    watcher = open_app("--read-only")
    watcher.press("mquick question")
    watcher.sees("The cockpit is read-only.", "quick question")


def test_an_old_draft_does_not_open_the_answer_to_a_new_question(fleet, mate, open_app):
    worker = start_task(fleet, "db", lines=["needs-decision: what of the old table?"])
    captain = open_app()
    captain.press(" adrop it", ESCAPE)
    captain.sees("viewing")
    fleet.log("db", "resolved: kept", "needs-decision: may I delete the backups?")
    captain.sees("delete the backups?")
    captain.press("sano", ENTER)  # Snoozed, it can still be answered.
    assert captain.until(lambda: worker.turns)[0].endswith("\u2063no")


def test_a_merge_is_cancelled_when_the_work_stops_being_ready(
    fleet, mate, open_app, plain_git, tmp_path
):
    worktree = make_repository(tmp_path / "shop")
    fleet.task("ui", "done: PR https://example.com/shop/pull/7", meta={"worktree": worktree})
    captain = open_app()
    captain.press(" M")
    captain.sees("Merge ui?")
    fleet.log("ui", "failed: CI is red")
    captain.sees("Cancelled: ui is no longer ready: CI is red")
    captain.press("yM")
    captain.sees("whose work is ready")
    assert mate.received == b""


def test_clicking_stop_typing_does_only_that(mate, open_app):
    captain = open_app(size=(100, 30))
    captain.press(ENTER)
    captain.click("stop typing")
    captain.press("n")
    captain.sees("NOTE →", "Fleet 0")


def test_escape_and_a_key_in_one_burst_are_two_keys_but_alt_keys_still_edit(mate, open_app):
    captain = open_app()
    captain.press("none two\x1bband ")
    captain.sees("one and two")
    captain.press("\x1b?")
    captain.sees("Keys")
    captain.press("\x1bn")
    captain.sees("NOTE →", "one and two")


def test_inside_a_secondmates_fleet_the_main_one_is_not_forgotten(fleet, mate, open_app, tmp_path):
    (tmp_path / "docs" / "state").mkdir(parents=True)
    lead = fleet.task("docs", meta={"kind": "secondmate", "home": tmp_path / "docs"})
    (tmp_path / "docs" / "state" / ".lock").write_text(lead.ask("#{pane_pid}\n"))
    captain = open_app("--task", "docs")
    captain.press(">")
    captain.sees("secondmate docs · claude")
    fleet.record("api", "needs-decision: which?")
    captain.sees("waiting in the fleet above")
    captain.press(ENTER, "hi", LEAVE, "q")
    captain.exit_code()
    (told,) = until(lambda: read_notes(fleet.home))
    assert "typed directly in the pane of docs" in told.body
