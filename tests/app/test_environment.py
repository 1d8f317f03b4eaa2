"""Servers that restart or stall, odd names and locales, and the cockpit inside tmux."""

import os
import shlex
import shutil
import signal

import pytest

from tests.support.captain import APP, DOWN, ENTER, LEAVE, Captain
from tests.support.probe import TmuxServer
from tests.support.waiting import until


def test_s1_a_closed_window_is_not_replaced_by_a_longer_name(fleet, mate, open_app):
    api, longer = fleet.task("api", shows="first"), fleet.task("api-v2", shows="second pane")
    captain = open_app("--task", "api")
    captain.sees("first ")
    fleet.server.run("kill-window", "-t", api.pane)
    captain.sees("is closed", without=["second pane"])
    captain.press("mhello", ENTER)
    captain.sees_row("api", "not sent")
    assert longer.received == b""


def test_s21_a_restarted_server_is_reported_and_its_panes_are_left_alone(fleet, open_app):
    old = fleet.task("api", "working: on it", shows="the old agent")
    captain = open_app("--task", "api")
    captain.press(ENTER, "a")
    captain.until(lambda: old.received == b"a")
    fleet.server.run("kill-server")
    captain.sees("NO TMUX SERVER")
    stranger = fleet.agent("bank", shows="somebody else")
    assert stranger.pane == old.pane
    captain.press("secret")
    captain.sees("KEYS GO NOWHERE", without=["NO TMUX SERVER", "somebody else"])
    new = fleet.agent("fm-api", shows="the new agent")
    captain.press(LEAVE)
    captain.sees("the new agent")
    captain.press(ENTER, "b")
    captain.until(lambda: new.received == b"b")
    assert stranger.received == b"" and stranger.ask("#{window_width}") == "100"


@pytest.mark.parametrize("session", ["0", "my crew", "firstmate"])
def test_s22_odd_session_names_and_indexes_lead_to_the_right_pane(fleet, open_app, session):
    decoy = fleet.agent("fm-api", session="firstmate2", shows="the decoy")
    fleet.server.run("set", "-g", "base-index", "1", ";", "set", "-g", "pane-base-index", "1")
    fleet.session = session
    worker = fleet.task("api", shows="the worker")

    def options():
        return [fleet.server.run("show", scope, "-t", worker.pane) for scope in ("-g", "-gw", "-w")]

    before, captain = options(), open_app("--task", "api")
    captain.sees("the worker")
    captain.press(ENTER, "hi", LEAVE, "q")
    captain.exit_code()
    assert (worker.received, decoy.received) == (b"hi", b"")
    until(lambda: options() == before)


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {}])
def test_s23_no_locale_loses_no_text(fleet, open_app, monkeypatch, locale):
    fleet.session = "함대"
    worker = fleet.task("api", "working: 작업 중", shows="안녕 é")
    for name in [name for name in os.environ if name.startswith(("LC_", "LANG"))]:
        monkeypatch.delenv(name)
    captain = open_app("--task", "api", env=locale)
    captain.sees("안녕 é", "작업 중", "1 working")
    captain.press(ENTER, "네 ü")
    captain.until(lambda: worker.received == "네 ü".encode())


def test_o_attaches_from_outside_tmux_and_comes_back(fleet, mate, open_app):
    worker = fleet.task("api", shows="the worker")
    captain = open_app("--task", "api")
    captain.sees("the worker")
    # Otherwise tmux takes a prefix that comes within a millisecond of a key for pasted text.
    fleet.server.run("set-option", "-g", "assume-paste-time", "0")
    captain.press("o")
    captain.sees("Back to the cockpit: C-b d")
    captain.press("hi")
    captain.until(lambda: worker.received == b"hi")
    captain.press("\x02d")
    captain.sees("api · claude · viewing", "the worker")
    captain.press("f", ENTER, "back")
    captain.until(lambda: mate.received == b"back")


def cockpit_command():
    names = ("FM_HOME", "COCKPIT_TMUX_SOCKET", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "PATH")
    return "exec " + shlex.join(["env", *(f"{n}={os.environ[n]}" for n in names), *APP])


def test_s24_on_the_fleets_server_it_switches_and_never_mirrors_itself(fleet, mate, open_app):
    worker = fleet.task("api", shows="the worker")
    fleet.record("self", window="home:cockpit")
    fleet.window("cockpit", cockpit_command(), session="home")
    captain = open_app(argv=fleet.server.argv("attach", "-t", "home"))
    captain.press(DOWN, DOWN)
    captain.sees("self · claude · no live view")
    captain.press("ko")
    captain.until(lambda: fleet.server.run("list-clients", "-F", "#{pane_id}") == worker.pane)
    captain.sees("Back to the cockpit: C-b L")
    captain.press("\x02L")
    captain.sees("api · claude · viewing")


def test_s24_on_another_server_it_nests_and_comes_back(fleet, mate):
    with TmuxServer(shutil.which("tmux")) as outer:
        outer.new_pane(cockpit_command())
        captain = Captain(outer.argv("attach"))
        captain.sees("the bridge")
        captain.press("o")
        captain.until(lambda: fleet.server.run("list-clients"))
        captain.sees("Back to the cockpit")
        captain.press("\x02\x02d")
        captain.sees("first mate · claude · viewing")
        assert outer.run("list-clients")
        captain.term.close()


def test_s26_a_stalled_server_is_marked_stale_and_keys_still_work(fleet, mate, open_app):
    fleet.task("api", "working: on it", shows="the worker")
    captain, server = open_app(), fleet.server.pid
    captain.sees("the bridge")
    os.kill(server, signal.SIGSTOP)
    try:
        fleet.log("api", "needs-decision: still there?")
        captain.sees("still there?")
        captain.press(DOWN, ENTER, "queued", LEAVE, "?")
        captain.sees("Keys")
        captain.press("q")
        captain.sees("STALE")
        captain.press("q")
        assert captain.exit_code() == 0
    finally:
        os.kill(server, signal.SIGCONT)


def test_a_stopped_app_holds_up_no_agent(fleet, mate, open_app):
    captain = open_app()
    captain.until(lambda: mate.ask("#{pane_pipe}") == "1")
    os.kill(captain.term.process.pid, signal.SIGSTOP)
    mate.show(("x" * 99 + "\r\n") * 20_000 + "the end")
    until(lambda: "the end" in mate.screen())
    os.kill(captain.term.process.pid, signal.SIGCONT)
    captain.sees("the end")
