"""Direct typing: every key reaches one pane, exactly and in order."""

import shutil
import signal
import string

import psutil
import pytest

from tests.support.captain import DOWN, ENTER, LEAVE, pasted
from tests.support.waiting import until

BRACKETED = "\x1b[?2004h"
MOUSE = "\x1b[?1049h\x1b[?1002h\x1b[?1006h"


def receives(captain, agent, expected):
    captain.until(lambda: len(agent.received) >= len(expected.encode()))
    assert agent.received == expected.encode()


def size_of(agent):
    return agent.ask("#{window_width}x#{window_height}")


def test_the_frame_names_who_gets_the_next_key(fleet, mate, open_app):
    worker = fleet.task("login-fix", "working: on it", shows="the engine room")
    captain = open_app()
    captain.sees("first mate · claude · viewing", "the bridge")
    captain.press(ENTER, "ahoy")
    captain.sees("DIRECT → first mate", "Typing to the first mate")
    calm_frame = captain.cell("DIRECT →", -2)
    captain.press(LEAVE, DOWN, ENTER, "avast")
    captain.sees("DIRECT → worker login-fix (not the first mate)", "NOT the first mate")
    loud_frame = captain.cell("DIRECT →", -2)
    assert loud_frame.fg != calm_frame.fg and loud_frame.data != calm_frame.data
    receives(captain, mate, "ahoy")
    receives(captain, worker, "avast")


@pytest.mark.parametrize("shift_enter", ["\x1b[13;2u", "\x1b[27;2;13~"])
def test_s8_shift_enter_is_a_new_line(mate, open_app, shift_enter):
    captain = open_app()
    captain.press(ENTER, "one", shift_enter, "two")
    receives(captain, mate, "one\ntwo")
    captain.press(LEAVE, "?")
    captain.sees("shift+enter", "ctrl+j")


def test_s9_every_key_but_one_reaches_the_agent(mate, open_app):
    captain = open_app()
    captain.press(ENTER, "\x1b")
    receives(captain, mate, "\x1b")
    controls = "".join(chr(ord(letter) & 31) for letter in string.ascii_lowercase)
    keys = f"\x1b\x1b\t\x1b[Z\x1b[A\x1b[B\x1b[C\x1b[D{controls}\x1bx\x1bb\x1b\r\x1b\x7f\x1b[1;5Dq?"
    captain.press(keys)
    receives(captain, mate, "\x1b" + keys)
    captain.sees("DIRECT → first mate")


def test_keys_in_the_kitty_protocol_arrive_as_plain_ones(mate, open_app):
    captain = open_app()
    captain.press(ENTER, "\x1b[27u\x1b[99;5u\x1b[113;5u\x1b[112;5u\x1b[120;3u\x1b[9;2u")
    receives(captain, mate, "\x1b\x03\x11\x10\x1bx\x1b[Z")
    captain.press("\x1b[93;5u")
    captain.sees("viewing")


def test_arrows_follow_the_panes_cursor_mode(fleet, open_app):
    mate = fleet.first_mate(shows="\x1b[?1h")
    captain = open_app()
    captain.press(ENTER, "\x1b[A")
    receives(captain, mate, "\x1bOA")


def test_s10_a_paste_keeps_its_place_between_typed_words(fleet, open_app):
    mate = fleet.first_mate(shows=BRACKETED)
    captain = open_app()
    lines = "\r".join(f"line {n} é" for n in range(5))
    captain.press(ENTER, "before ", pasted(lines), " after")
    receives(captain, mate, f"before {pasted(lines)} after")


def test_a_paste_outside_typing_is_neither_sent_nor_taken_for_keys(mate, open_app):
    captain = open_app()
    captain.press(pasted("q\rboom"))
    captain.sees("Nothing was pasted")
    assert mate.received == b""


def test_s11_tmux_words_are_only_text(mate, open_app):
    captain = open_app()
    captain.press(ENTER)
    typed = ""
    for word in (";", "ls;", "--help", "Enter", "C-c", "#{pane_id}", "'\"\\", "한글"):
        captain.press(word)
        receives(captain, mate, typed := typed + word)


def test_s12_the_wheel_goes_to_an_agent_that_asked_and_otherwise_scrolls(fleet, open_app):
    mate = fleet.first_mate(shows=f"{MOUSE}full screen")
    worker = fleet.task("api", shows="".join(f"row {n:03}\r\n" for n in range(90)))
    captain = open_app()
    captain.press(ENTER)
    captain.sees("DIRECT")
    captain.wheel_up("screen")
    captain.click("screen")
    receives(captain, mate, "\x1b[<64;6;1M\x1b[<0;6;1M\x1b[<0;6;1m")
    captain.press(LEAVE, DOWN, ENTER)
    captain.sees("row 089", "DIRECT → worker", without=["row 050"])
    x, y = captain.locate("row 089")
    for _ in range(6):
        captain.mouse(64, x, y)
    captain.sees("row 050", "history")
    assert worker.received == b""


def test_a_click_outside_stops_typing(mate, open_app):
    captain = open_app()
    captain.click("the bridge")
    captain.sees("DIRECT")
    captain.click("Fleet")
    captain.sees("viewing")


def test_the_window_fits_while_typing_and_gets_its_size_back(fleet, mate, open_app):
    captain = open_app()
    captain.press(ENTER)
    captain.until(lambda: size_of(mate) == "82x26")
    captain.resize(130, 40)
    captain.until(lambda: size_of(mate) == "89x30")
    captain.press(LEAVE)
    captain.until(lambda: size_of(mate) == "100x30")
    until(lambda: not fleet.server.run("show-options", "-w", "-t", mate.pane, "window-size"))


@pytest.mark.parametrize("ending", ["terminal", signal.SIGTERM, signal.SIGKILL])
def test_s30_however_it_ends_nothing_is_left_and_agents_run_on(fleet, mate, open_app, ending):
    captain = open_app()
    captain.press(ENTER, "x")
    captain.until(lambda: size_of(mate) != "100x30" and mate.ask("#{pane_pipe}") == "1")
    app = psutil.Process(captain.term.process.pid)
    agent = psutil.Process(int(mate.ask("#{pane_pid}")))
    relays = [p for p in psutil.Process(fleet.server.pid).children() if p != agent]
    started = [app, *app.children(recursive=True), *relays]
    if ending == "terminal":
        captain.term.close()
    else:
        app.send_signal(ending)
        captain.exit_code()
    until(lambda: not any(map(is_running, started)))
    until(lambda: (size_of(mate), mate.ask("#{pane_pipe}")) == ("100x30", "0"))
    assert is_running(agent)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_when_the_pane_goes_the_rest_of_a_sentence_goes_nowhere(fleet, mate, open_app):
    worker = fleet.task("api")
    captain = open_app("--task", "api")
    captain.press(ENTER, "half a ")
    receives(captain, worker, "half a ")
    fleet.server.run("kill-pane", "-t", worker.pane)
    captain.sees("KEYS GO NOWHERE")
    captain.press("f\rquit", LEAVE)
    captain.sees("Its window, firstmate:fm-api, is closed")
    assert mate.received == b""


def test_read_only_types_nothing(mate, open_app):
    captain = open_app("--read-only")
    captain.sees("READ-ONLY", "the bridge")
    captain.press(ENTER)
    captain.sees("The cockpit is read-only.")
    assert (mate.received, size_of(mate)) == (b"", "100x30")


@pytest.mark.skipif(not (shutil.which("vim") and shutil.which("less")), reason="needs vim and less")
def test_vim_and_less_work_through_it(fleet, mate, open_app, tmp_path):
    text = tmp_path / "log.txt"
    fleet.window("fm-edit", f"vim -u NONE -N {text}; seq 500 | less; exec sleep 99")
    fleet.record("edit")
    captain = open_app("--task", "edit")
    captain.sees("│~ ")
    captain.press(ENTER, "iahoy\rthere\x1b[A\x1b[H→ \x1b[27u")
    captain.sees("→ ahoy", without=["INSERT"])
    captain.press(":wq\r")
    captain.sees("║1 ", "║:")
    assert text.read_text() == "→ ahoy\nthere\n"
    captain.press("/^321\r")
    captain.sees("║321 ")
