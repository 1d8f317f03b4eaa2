"""Themes, keys and other settings, and what is left after an error."""

import re
import sys

import pytest

from backend.core.settings import config_dir, state_dir
from backend.send.drafts import load_draft
from tests.support.captain import DOWN, ENTER, ESCAPE
from tests.support.fleet import cockpit


def test_a_theme_switches_live_and_is_saved_with_the_users_comments(mate, open_app, configure):
    path = configure("# mine\ntheme = 'dark' # for the night\n")
    (config_dir() / "themes").mkdir()
    (config_dir() / "themes" / "Sea.toml").write_text(
        'base = "light"\n[colors]\naccent = "#123456"'
    )
    captain = open_app()
    captain.press("Tsea", ENTER)
    captain.until(lambda: captain.cell("cockpit").fg == "123456")
    captain.until(lambda: "sea" in path.read_text())
    assert re.fullmatch("# mine\ntheme = .sea. # for the night\n", path.read_text())
    captain.press("Thigh", ESCAPE)
    captain.until(lambda: captain.cell("cockpit").fg == "123456")


def test_keys_can_be_remapped_and_every_hint_follows(mate, open_app, configure):
    configure('\ufeff[Keys]\r\n\r\nnote = "Ctrl+N"\r\nstop-typing = "f12"\r\n')
    captain = open_app()
    captain.sees("ctrl+n note")
    captain.press("n", ENTER, "\x1d")
    captain.sees("f12 stop typing")
    captain.until(lambda: mate.received == b"\x1d")
    captain.press("\x1b[24~", "\x0e")
    captain.sees("NOTE → first mate's inbox")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('theme = "drak"', "theme: no theme 'drak'; did you mean dark?"),
        ('[keys]\nmesage = "x"', "keys.mesage: no such action; did you mean message?"),
        ('[keys]\nnote = "crtl+n"', "keys.note: 'crtl+n' is not a key; did you mean ctrl?"),
        ('[keys]\nstop_typing = "x"', "keys.stop_typing: needs a key of its own"),
        ('[notify]\nbell = "yes"', "notify.bell: must be true or false"),
        ("ascii = ", "not valid TOML"),
    ],
)
def test_a_bad_value_names_the_file_the_key_and_the_fix(home, configure, text, complaint):
    path, done = configure(text), cockpit()
    assert done.returncode == 1 and f"{path}: {complaint}" in done.stderr


def test_without_colour_and_in_ascii_every_screen_still_reads(fleet, mate, open_app, configure):
    configure("ascii = true")
    fleet.task("api", "needs-decision [key=k]: which?")
    fleet.task("ui", "working: on it")
    fleet.busy("ui", "busy")
    cockpit("calm", "on")
    captain = open_app(size=(80, 24), env={"NO_COLOR": "1"})
    for keys, shown in [
        (DOWN + "ahi\n", "MARKED > api"),
        (ESCAPE + "?", "Keys"),
        (ESCAPE + "W", "go to it"),
        (ESCAPE + "l", "following"),
        (ESCAPE + ENTER, "DIRECT > worker api (not the first mate)"),
    ]:
        captain.press(keys)
        captain.sees(shown)
    assert captain.cell("DIRECT").reverse
    assert not re.findall(rb"[\x80-\xff]+|[\[;][34]8;[25];", captain.raw)


def test_the_mouse_alone_reaches_every_action(fleet, mate, open_app):
    fleet.task("api", "needs-decision: which?", shows="the worker")
    captain = open_app(size=(80, 24))
    captain.click("which?")
    captain.sees("the worker")
    captain.click("a answer")
    captain.click("keep draft")
    captain.click("cockpit")
    captain.sees("Actions")
    captain.click("note  Leave")
    captain.sees("NOTE →")


def test_an_unexpected_error_restores_the_terminal_and_keeps_the_draft(fleet, mate, open_app):
    bug = (
        "import sys, cockpit.cli.main, backend.send.plan as p\n"
        "plan = p.plan\n"
        "p.plan = lambda s, to, text: {}[text] if text.endswith('!') else plan(s, to, text)\n"
        "sys.exit(cockpit.cli.main.main([]))"
    )
    captain = open_app(argv=[sys.executable, "-c", bug])
    captain.press("mmy password!")
    assert captain.exit_code() == 70
    ending = captain.raw[captain.raw.rindex(b"\x1b[?1049l") :]
    assert b"\x1b[?25h" in ending and b"crash.log" in ending and b"Traceback" not in ending
    assert load_draft(fleet.home, "first mate") == "my password!"
    log = (state_dir() / "crash.log").read_text()
    assert "KeyError" in log and "speaking.py" in log and "password" not in log
