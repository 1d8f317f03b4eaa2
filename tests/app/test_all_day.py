"""The log, calm, attention, and reading the fleet's work."""

import json
import time

from backend.fleet.recap import mark_seen
from backend.home.paths import home_at
from tests.crew.own import commit, git, make_repository
from tests.support.captain import DOWN, ENTER, ESCAPE, LEAVE, PALETTE, UP
from tests.support.fleet import Fleet, cockpit

URL = "https://example.com/shop/pull/7"
WAKE = "> FIRSTMATE_OP: v1 watcher: 1 wake, which goes on\r\n  for a second row\r\n\r\n"
COMPOSER = "─" * 80 + "\r\n❯ \r\n" + "─" * 80 + "\x1b[A\x1b[3G"


def test_s20_calm_hides_only_routine_and_gives_it_all_back(fleet, mate, open_app):
    fleet.task("api", "working: step one", "working: step two", "needs-decision: which port?")
    fleet.task("db", "working: step three", "failed: no disk")
    fleet.task("ui", "working: step four", f"done: PR {URL}")
    captain = open_app(size=(120, 80))
    routine = ["step one", "step two", "step three", "step four"]
    captain.sees(*routine)
    captain.press("c")
    captain.sees("calm", "▸ 2 operational rows", "asks: which port?", without=routine)
    captain.sees("failed: no disk", f"is done: PR {URL}")
    assert (fleet.home.config / "calm").read_text() == "on\n"
    captain.click("▸ 2 operational")
    captain.sees("step one", "step two", without=["step three"])
    cockpit("calm", "off")
    captain.sees(*routine, without=["operational"])


def test_calm_folds_inside_the_pane_but_copy_and_export_hold_everything(fleet, open_app, tmp_path):
    order = "> [fm-from-firstmate]\u2063turn to port\r\n\r\n"
    fleet.first_mate(shows=f"● Ready.\r\n\r\n{WAKE}● All quiet.\r\n\r\n{order}{COMPOSER}")
    cockpit("calm", "on")
    captain = open_app()
    captain.sees("▸ 2 operational rows", "All quiet.", "turn to port", without=["second row"])
    captain.press("y")
    assert "for a second row" in captain.copied()
    captain.press("e", str(tmp_path / "pane.txt"), ENTER)
    captain.sees("Saved to")
    assert "for a second row" in (tmp_path / "pane.txt").read_text()
    captain.click("▸ 2 operational")
    captain.sees("for a second row")
    captain.press("u")
    captain.sees("▸ 2 operational rows")


def test_the_boat_moves_only_while_something_works(fleet, mate, open_app, configure):
    fleet.task("api", "working: on it")
    fleet.busy("api", "busy")
    cockpit("calm", "on")

    def seas(captain, seconds=1.2):
        found, until = set(), time.monotonic() + seconds
        while time.monotonic() < until:
            captain.look(0.1)
            found.add("".join(c for c in captain.rows[0] if c in "▁▂▃⛵"))
        return found

    captain = open_app()
    captain.sees_row("⛵", "api", "working")
    first = seas(captain, 0.1)
    captain.until(lambda: seas(captain, 0.1) != first)
    configure("reduced_motion = true")
    still = open_app(shows="▁")
    assert len(seas(still)) == 1
    fleet.busy("api", "idle")
    captain.sees("calm", without=["▁"])


def test_the_log_follows_until_scrolled_and_can_be_searched(fleet, mate, open_app, tmp_path):
    fleet.task("api", *(f"working: step {n:02}" for n in range(60)))
    fleet.task("db", "working: vacuum")
    outcome = {"seq": 4, "task": "db", "summary": "all well", "verdict": "routine"}
    (fleet.home.state / "branch-outcomes.jsonl").write_text(json.dumps(outcome) + "\n")
    captain = open_app("--task", "api")
    captain.sees("Log · api", "step 59")
    captain.wheel_up("api step 59")
    fleet.log("api", "working: step 60")
    captain.sees("↓ 3 newer")
    captain.press("l")
    captain.sees("following", "api step 60", without=["db vacuum"])
    captain.press(UP)
    fleet.log("api", "working: step 61")
    captain.sees("60/62")
    captain.press("t/well")
    captain.sees("Log · fleet", "⛵ db: all well", without=["api step"])
    assert captain.text.count("all well") == 1
    captain.press(ENTER, "e", str(tmp_path / "log.txt"), ENTER)
    captain.sees("Saved to")
    assert all(word in (tmp_path / "log.txt").read_text() for word in ("step 00", "vacuum"))


def test_a_new_need_rings_once_and_a_snoozed_one_comes_back_changed(
    fleet, mate, open_app, configure
):
    configure("[notify]\nbell = true\ndesktop = true")
    fleet.task("api", "working: on it")
    captain = open_app(env={"SSH_CONNECTION": "far away"})
    captain.sees("api on it")
    fleet.log("api", "needs-decision: which port?")
    captain.until(lambda: captain.display.title == "(1) api decision - cockpit")
    fleet.log("api", "working: meanwhile")
    captain.sees("meanwhile")
    assert captain.raw.count(b"\x1b]9;Needs you: api: which port?\x07") == 1
    assert captain.raw.count(b"\x07") - captain.raw.count(b"\x1b]") == 1
    captain.press(" s")
    captain.sees("1 snoozed", without=["Needs you", "nothing needs you"])
    open_app().sees("1 snoozed")
    fleet.log("api", "needs-decision: and which host?")
    captain.sees("1 needs you", without=["1 snoozed"])


def test_since_you_left_sums_up_what_came_while_it_was_closed(fleet, mate, open_app):
    for name in ("api", "db", "ui"):
        fleet.task(name, "working: on it")
    captain = open_app(shows="3 working")
    captain.sees("ui on it")
    captain.press("q")
    captain.exit_code()
    fleet.log("api", "needs-decision: which port?")
    fleet.log("db", "failed: no disk")
    fleet.log("ui", "done: shipped the theme")
    captain = open_app()
    captain.sees("SINCE YOU LEFT", "1 asked · 1 failed · 1 finished")
    captain.press("S")
    captain.sees("Since you left,", "Finished 1", "shipped the theme")
    captain.press(ESCAPE)
    captain.sees("the bridge", without=["SINCE YOU LEFT"])


def test_since_you_left_also_covers_away_mode(fleet, mate, open_app):
    fleet.task("db", "working: on it")
    mark_seen(fleet.snapshot())
    (fleet.home.state / ".afk").write_text(f"{int(time.time())}\n")
    captain = open_app(shows="AWAY")
    fleet.log("db", "failed: no disk")
    captain.sees("SINCE YOU LEFT", "1 failed")


def test_two_keys_open_a_ready_tasks_diff(fleet, mate, open_app, plain_git, tmp_path):
    repository = make_repository(tmp_path / "shop")
    git(repository, "switch", "-qc", "fm/ui")
    commit(repository, "a.py", "".join(f"import mod{n}\n" for n in range(200)))
    (repository / "z.txt").write_text("not committed \x1b[31m[red]\n")
    fleet.task("ui", f"done: PR {URL}", meta={"worktree": repository})
    captain = open_app()
    captain.press(" ", "d")
    captain.sees("fm/ui against main · 1 commit · 2 files", "+ import mod0")
    captain.until(lambda: captain.cell("import mod0").fg != captain.cell("mod0").fg)
    captain.press("]]")
    captain.sees("not committed", "[red]", "z.txt · 2 of 2")
    captain.press("/mod42", ENTER)
    captain.sees("import mod42")
    captain.press(ESCAPE)
    commit(repository, "late.py")
    captain.press("M")
    captain.sees("Its head has moved since you read the diff")
    captain.press("np")
    assert captain.copied() == URL


def test_a_diff_that_cannot_be_had_says_why(fleet, mate, open_app):
    fleet.task("api", meta={"worktree": "/nowhere/at/all"})
    captain = open_app("--task", "api")
    captain.press("d")
    captain.sees("its worktree, /nowhere/at/all, is gone")


def test_reports_and_briefs_are_rendered(fleet, mate, open_app):
    fleet.task("api")
    fleet.home.brief("api").parent.mkdir()
    fleet.home.brief("api").write_text("# The job\n\nBe **bold**.\n\n```py\nx = [1]\n```\n")
    captain = open_app("--task", "api")
    captain.press("b")
    captain.sees("Brief of api", "The job", "Be bold.", "x = [1]", without=["**", "```"])
    assert captain.cell("bold.").bold
    captain.press(ESCAPE, "r")
    captain.sees("Report of api", "There is none yet")


def test_find_goes_to_a_task_or_to_a_line_in_a_log_or_a_pane(fleet, mate, open_app):
    scrolled = "the kraken surfaced\r\n" + "calm seas\r\n" * 100
    fleet.task("login-fix", "working: saw a Kraken", *["working: rowing"] * 80)
    fleet.task("cart-api", shows=scrolled)
    captain = open_app()
    captain.press("/lgnfx", ENTER)
    captain.sees("login-fix · claude · viewing")
    captain.press("/kraken")
    captain.sees("2 found", "saw a Kraken", "the kraken surfaced")
    captain.press(DOWN, ENTER)
    captain.sees("cart-api: pane", "1 the kraken surfaced")
    captain.press(ESCAPE)
    captain.sees("cart-api · claude · viewing")


def test_the_wall_shows_several_live_panes_and_goes_to_one(fleet, mate, open_app):
    workers = [fleet.task(f"t{n}", shows=f"pane {n}") for n in range(3)]
    captain = open_app()
    captain.press("W")
    captain.sees("the bridge", "pane 0", "pane 1", "pane 2", "1-4 of 4")
    workers[2].show(" has news")
    captain.click("pane 2 has news")
    captain.sees("Fleet 3", "t2 · claude · viewing")


def test_a_secondmates_fleet_opens_in_place_and_it_is_not_the_first_mate(
    fleet, mate, open_app, tmp_path
):
    inner_home = home_at(tmp_path / "docs-home")
    inner_home.state.mkdir(parents=True)
    inner = Fleet(inner_home, fleet.server, tmp_path / "inner")
    lead = fleet.task("docs", meta={"kind": "secondmate", "home": inner_home.root})
    (inner_home.state / ".lock").write_text(lead.ask("#{pane_pid}\n"))
    inner.task("spelling", "working: page nine")
    inner.beat()
    captain = open_app("--task", "docs")
    captain.press(">")
    captain.sees("docs's fleet", "page nine", "secondmate docs · claude", without=["⚓ first mate"])
    captain.press(ENTER)
    captain.sees("DIRECT → secondmate docs (not the first mate)")
    captain.press(LEAVE, "m")
    captain.sees("NOTHING IS SENT", "own fleet")
    captain.press(ESCAPE, ESCAPE)
    captain.sees("⚓ first mate", without=["docs's fleet"])


def test_the_backlog_is_one_key_away(fleet, mate, open_app):
    held = "- [ ] prices - New prices (hold: now, or after the sale?) (hold-kind: captain)"
    (fleet.home.data / "backlog.md").write_text(f"## Queued\n{held}\n- [ ] later - Some day\n")
    captain = open_app()
    captain.sees("1 needs you")
    captain.press("B")
    captain.sees("Queued 2", "Some day", "held for you: now, or after the sale?")


def test_extras_say_how_to_turn_them_on(fleet, mate, open_app):
    captain = open_app()
    captain.press("E")
    captain.sees("○ voice", "○ lamp", "To turn it on")
    captain.press(ESCAPE, "v")
    captain.sees("That did not work", "[voice]")
    captain.press(ESCAPE, "A")
    captain.sees("ask is off")


def test_a_side_question_is_answered_without_the_first_mate(fleet, mate, open_app, configure):
    configure('[ask]\ncommand = ["tr", "a-z", "A-Z"]')
    captain = open_app()
    captain.press(PALETTE, "ask", ENTER, "what is a fathom?", ENTER)
    captain.sees("Side question", "WHAT IS A FATHOM?")
    assert mate.received == b""
