"""The captain's own actions in a home that the cockpit runs."""

from datetime import date, timedelta

import pytest

from backend.core.files import append_line
from tests.crew.own import commit, make_repository, run
from tests.support.captain import APP, ENTER, ESCAPE, PALETTE


@pytest.fixture
def home(own):
    return own.home


def test_a_task_goes_from_a_new_project_to_landed_and_cleaned_up(own, open_app, tmp_path):
    source = make_repository(tmp_path / "source")
    captain = open_app(shows="t start a task")
    captain.press("t", ENTER, f"shop {source}", ENTER)
    captain.sees("the captain registered shop")
    captain.press("t")
    captain.sees("START a ship on shop")
    captain.press("Add a greeting, please", ENTER)
    captain.sees("Fleet 1", "started add-a-greeting-please")
    commit(own.worktree("add-a-greeting-please"), "hello.txt")
    append_line(own.home.task_file("add-a-greeting-please", "status"), "done: ready in branch")
    captain.sees("1 needs you")
    captain.press("j", PALETTE, "land", ENTER, "y")
    captain.sees("X clean up", without=["M merge", "needs you"])
    assert (own.clone / "hello.txt").exists()
    captain.press("X")
    captain.sees("No work is lost")
    captain.press("y")
    captain.sees("Fleet 0")


def test_s28_unlanded_work_is_listed_and_only_y_discards_it(own, open_app):
    own.project()
    worktree = own.start("api")
    commit(worktree, "work.txt")
    (worktree / "notes.txt").write_text("keep me")
    captain = open_app("--task", "api")
    captain.press("X")
    captain.sees("Discard api?", "Write work.txt", "notes.txt")
    captain.press(ENTER, "n")
    captain.sees(without=["Discard api?"])
    captain.press("X")
    captain.sees("Discard api?")
    (worktree / "later.txt").write_text("not in the list")
    captain.press("y")
    captain.sees("REFUSED", "later.txt")
    assert (worktree / "notes.txt").exists()
    captain.press(ESCAPE, "Xy")
    captain.sees("Fleet 0")
    assert not worktree.exists()


def test_holds_are_answered_released_and_put_off(own, open_app):
    own.project()
    run("task", "hold", "a-name", "--reason", "what shall we call it?", "--title", "A name")
    for name in ("b-work", "c-work"):
        run("task", "queue", name, "--project", "shop", "Do it.")
        run("task", "hold", name, "--reason", "go ahead?")
    captain = open_app(shows="3 need you")
    captain.press(" aBeagle", ENTER)
    captain.sees("2 need you")
    captain.press(" a")
    captain.sees("RELEASE → hold on b-work")
    captain.press(ENTER)
    captain.sees("1 needs you")
    captain.press(" Psoon", ENTER)
    captain.sees("is not a date")
    captain.press("\x15", "3d", ENTER)
    captain.sees("nothing needs you")
    assert [own.row(name).state for name in ("a-name", "b-work")] == ["done", "queued"]
    assert own.row("c-work").hold_until == (date.today() + timedelta(3)).isoformat()


def test_work_is_queued_held_and_started_from_the_backlog(own, open_app):
    own.project()
    captain = open_app()
    captain.press(PALETTE, "queue", ENTER, "tidy-up: Tidy the shelves", ENTER)
    captain.sees("queued tidy-up")
    captain.sees("the captain queued tidy-up")
    captain.press(PALETTE, "start queued", ENTER, ENTER)
    captain.sees("Fleet 1", "started tidy-up")
    captain.press("j", PALETTE, "hold a task", ENTER, "wait for the sale", ENTER)
    captain.sees("1 needs you")
    assert own.row("tidy-up").hold_reason == "wait for the sale"


def test_checks_are_listed(own, open_app, tmp_path):
    script = own.home.state / "disk.check.sh"
    script.write_text("#!/bin/sh\ntrue\n")
    script.chmod(0o700)
    run("check", "register", "disk")
    captain = open_app()
    captain.press("C")
    captain.sees("Checks 1", "disk")


def test_the_demo_opens_labelled_and_leaves_nothing(open_app, tmp_path):
    scratch = tmp_path / "t"
    scratch.mkdir()
    captain = open_app(argv=[*APP, "demo"], env={"TMPDIR": str(scratch)})
    captain.sees("scripted", "REST or gRPC")
    captain.press("q")
    assert captain.exit_code() == 0 and not list(scratch.iterdir())
