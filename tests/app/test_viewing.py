"""The live pane and the panels show what is so, and change nothing."""

import os
import time

import psutil
import pytest

from tests.support.captain import DOWN, ENTER, ESCAPE, PAGE_UP, RIGHT, Captain
from tests.support.waiting import until

HOSTILE = "[/] [red] [true, false] [b \x1b]2;owned\x07"
SHOWN = "[/] [red] [true, false] [b"


def test_it_opens_on_the_first_mate_with_needs_in_order(fleet, mate, open_app):
    fleet.task("a-ready", "done: PR https://example.com/shop/pull/7 checks green")
    fleet.task("b-failed", "failed: the migration broke")
    fleet.task("c-stuck", "blocked: no credentials")
    fleet.task("d-asks", "needs-decision [key=api]: REST or gRPC?")
    fleet.task("e-busy", "working: reproducing the timeout")
    captain = open_app()
    captain.sees("4 need you", "1 working", "the bridge", "reproducing the timeout", "PR #7")
    order = [captain.locate(name)[1] for name in ("d-asks", "c-stuck", "b-failed", "a-ready")]
    assert order == sorted(order) and order[-1] < captain.locate("Fleet 5")[1]
    captain.until(lambda: captain.display.title == "(4) d-asks decision - cockpit")


def test_watching_changes_nothing(fleet, mate, open_app):
    worker = fleet.task("api", "needs-decision: which?", shows="hard at work")

    def state():
        files = {path: path.stat().st_mtime_ns for path in fleet.home.root.rglob("*")}
        facts = "#{window_width}x#{window_height} #{window_active}"
        return files, fleet.server.run("list-windows", "-a", "-F", facts)

    before, captain = state(), open_app()
    captain.press(DOWN)
    captain.sees("hard at work")
    captain.press("zl", ESCAPE, "W", ESCAPE, "q")
    assert captain.exit_code() == 0
    assert state() == before and worker.received == mate.received == b""


def test_s13_wide_text_keeps_the_borders_straight(fleet, mate, open_app):
    wide = "漢字" * 20 + "x한글e\u0301👩‍👩‍👧🇰🇷漢字漢字"
    fleet.task("wide", f"working: {wide}", shows="\r\n".join(" " * n + wide for n in range(30, 46)))
    captain = open_app("--task", "wide")
    captain.sees("wide · claude", "한글")

    def straight():
        edges = {(captain.cells(y)[35], captain.cells(y)[119]) for y in range(2, 28)}
        return edges == {("│", "│")} and captain.rows[0].startswith(" cockpit")

    captain.until(straight)
    captain.press("f")
    captain.sees("the bridge")
    captain.until(lambda: not any("".join(captain.cells(y)[37:119]).strip() for y in range(3, 28)))


def test_s14_colours_match_and_stop_at_the_edge(fleet, open_app):
    painted = "\x1b[38;5;196mred \x1b[38;2;1;2;3mexact\x1b[m\r\n\x1b[48;2;9;80;9m" + "w" * 99
    fleet.first_mate(shows=painted + "\r\nstill green")
    captain = open_app()
    captain.press("w")
    captain.sees("panned", "still green")
    assert (captain.cell("red ex").fg, captain.cell("exact").fg) == ("ff0000", "010203")
    assert captain.cell("wwww").bg == captain.cell("still green").bg == "095009"
    row = captain.display.buffer[captain.locate("wwww")[1]]
    assert "095009" not in (row[35].bg, row[36].bg, row[119].bg)


def test_s15_markup_and_escapes_stay_text_everywhere(fleet, mate, open_app):
    fleet.task("api", f"needs-decision [key=k]: {HOSTILE}")
    (fleet.home.data / "backlog.md").write_text(f"## In flight\n- [ ] api - {HOSTILE}\n")
    captain = open_app(size=(160, 40))
    for keys, title in [
        (" ", "Needs you"),
        ("a", "MARKED → api"),
        (ESCAPE + "B", "Backlog"),
        (ESCAPE + "l", "following"),
        (ESCAPE + "i", "Interrupt api?"),
        (ESCAPE + "/" + SHOWN, "Find"),
        (ESCAPE + "n" + SHOWN + ENTER + "N", "Notes and messages"),
    ]:
        captain.press(keys)
        captain.sees(title, SHOWN)
    assert b"]2;owned" not in captain.raw


def test_s16_a_large_pane_is_readable_and_keeps_its_size(fleet, open_app):
    mate = fleet.first_mate()
    fleet.server.run("set-option", "-g", "status", "off")
    attached = Captain(fleet.server.argv("attach"), size=(200, 50))
    attached.until(lambda: mate.ask("#{window_width}") == "200")
    mate.show("top row\r\n" + "\r\n" * 40 + "a long row " * 16 + "and its end")
    captain = open_app(size=(80, 24))
    captain.sees("its end", "↑ ", " rows")
    captain.press(RIGHT)
    captain.sees("panned", "‹", "›")
    captain.press("wg")
    captain.sees("top row", "↓ ")
    captain.resize(100, 30)
    captain.until(lambda: captain.cells(29)[98] == "p")
    assert mate.ask("#{window_width}x#{window_height}") == "200x50"
    captain.press("q")
    captain.exit_code()
    attached.resize(150, 40)
    attached.until(lambda: mate.ask("#{window_width}x#{window_height}") == "150x40")
    attached.term.close()


def test_history_scrolls_by_key_and_a_drag_copies(fleet, open_app):
    fleet.first_mate(shows="".join(f"row {n:03} text\r\n" for n in range(300)))
    captain = open_app()
    captain.sees("row 299")
    captain.press(PAGE_UP)
    captain.sees("row 260", "history", without=["row 299"])
    captain.press("g")
    x, y = captain.locate("row 000")
    captain.mouse(0, x + 4, y)
    captain.mouse(32, x + 6, y + 1)
    captain.mouse(0, x + 6, y + 1, "m")
    assert captain.copied() == "000 text\nrow 001"
    captain.press("Gz")
    captain.sees("row 299", without=["Fleet"])


def test_a_stream_is_followed_to_its_last_line(fleet, mate, open_app):
    captain = open_app()
    captain.sees("the bridge")
    for number in range(150):
        mate.show(f"\r\nline {number}")
        captain.look(0.005)
    captain.sees("line 149")
    mate.show("\r\nand after a pause")
    captain.sees("and after a pause")


def test_a_pipe_of_the_users_own_is_left_alone(fleet, mate, open_app, tmp_path):
    fleet.server.run("pipe-pane", "-t", mate.pane, f"cat > {tmp_path}/own.log")
    captain = open_app()
    captain.sees("the bridge")
    captain.look(0.3)
    mate.show(" news")
    captain.sees("the bridge news")
    captain.press("q")
    captain.exit_code()
    mate.show(" more")
    until(lambda: (tmp_path / "own.log").read_text() == " news more")


def test_s17_dead_agents_stop_showing_as_working(fleet, mate, open_app):
    agents = [fleet.task(f"t{n}", "working: on it", then_shell=True) for n in range(5)]
    captain = open_app()
    captain.sees("5 working")
    fleet.server.run("kill-window", "-t", agents[0].pane)
    shell = int(agents[1].ask("#{pane_pid}"))
    os.kill(psutil.Process(shell).children()[0].pid, 15)
    captain.sees("3 working", "2 need you")
    captain.sees_row("t0", "gone")
    captain.sees_row("t1", "exited")


def test_s18_a_dialog_under_a_spinner_needs_the_captain_until_answered(fleet, mate, open_app):
    dialog = (
        "✻ Working… (esc to interrupt)\r\n\r\nDo you want to proceed?\r\n❯ 1. Yes\r\n  2. No\r\n"
    )
    worker = fleet.task("api", "working: on it", shows=dialog)
    captain = open_app()
    captain.sees("1 needs you", "in its pane: Do you want to")
    captain.sees_row("api", "at dialog")
    worker.show("\x1b[H\x1b[2J✻ Working… (esc to interrupt)")
    captain.sees("nothing needs you")


def test_s19_an_open_question_outlives_progress_and_a_restart(fleet, mate, open_app):
    fleet.task(
        "api", "needs-decision [key=a]: tabs or spaces?", "needs-decision [key=b]: which db?"
    )
    captain = open_app()
    captain.sees("2 need you")
    fleet.log("api", "working: more", "some prose", "resolved [key=a]: tabs")
    captain.sees("1 needs you", "which db?")
    open_app(size=(80, 24)).sees("1 needs you", "which db?", without=["tabs or spaces?"])


def test_a_watcher_that_is_down_raises_the_banner(fleet, mate, open_app):
    fleet.task("api", "working: on it")
    beacon = fleet.home.state / ".last-watcher-beat"
    os.utime(beacon, (time.time() - 7300,) * 2)
    captain = open_app()
    captain.sees("WATCHER DOWN", "1 task in flight", "last beat 2 hours ago", "grace")
    fleet.beat()
    captain.sees("● watcher", without=["WATCHER DOWN"])


def test_tasks_elsewhere_say_why_they_have_no_view(fleet, mate, open_app):
    fleet.record("far", "working: over there", remote_host="build-box")
    fleet.record("other", "working: in zellij", backend="zellij")
    captain = open_app("--task", "far")
    captain.sees("It runs on build-box; only local panes are live.", "no live view")
    captain.press(DOWN)
    captain.sees("It runs in zellij")


def test_what_cannot_be_read_is_on_screen_and_hides_no_question(fleet, mate, open_app):
    fleet.task("api", "needs-decision: which?")
    fleet.record("broken")
    fleet.home.task_file("broken", "status").unlink()
    os.mkfifo(fleet.home.task_file("broken", "status"))
    open_app().sees("UNREADABLE", "broken.status", "which?")


def test_the_first_mates_pane_can_be_picked_and_is_remembered(fleet, open_app):
    fleet.agent("bridge", shows="the bridge")
    fleet.task("api")
    captain = open_app()
    captain.sees("no pane found", "press enter to pick it")
    captain.press(ENTER)
    captain.sees("Which pane is the first mate?", "firstmate:bridge", without=["firstmate:fm-api"])
    captain.press(ENTER)
    captain.sees("the bridge")
    open_app().sees("the bridge")


@pytest.mark.parametrize(
    ("missing", "advice"),
    [("home", "cockpit init ~/fleet"), ("server", "tmux new -s"), ("tasks", "No tasks yet")],
)
def test_an_empty_screen_says_what_to_do(fleet, open_app, monkeypatch, tmp_path, missing, advice):
    if missing == "home":
        monkeypatch.delenv("FM_HOME")
    if missing == "tasks":
        fleet.first_mate()
    captain = open_app(cwd=tmp_path)
    captain.sees(advice)
    captain.press("jmx", ESCAPE, ESCAPE, "q")
    assert captain.exit_code() == 0
