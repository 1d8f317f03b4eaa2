"""With nothing enabled, the extras cost nothing and say how to turn them on."""

import json
import os
import subprocess
import sys

import pytest

from backend.extras.mail.account import REQUIRED
from backend.extras.overview import extra_named, extras_overview
from tests.extras.support import run

LIBRARIES = {
    *("av", "ctranslate2", "dotenv", "faster_whisper", "filetype", "httpx", "httpx2"),
    *("huggingface_hub", "imapclient", "imaplib", "numpy", "onnxruntime", "piper_tts"),
    *("safetensors", "smtplib", "lxml", "sounddevice"),
}

USE_THE_COCKPIT = """
import json, socket, sys, threading, time

network = []

def notice(event, arguments):
    opened = event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)
    if opened or event.startswith(("socket.getaddrinfo", "socket.gethostby")):
        network.append(event)

sys.addaudithook(notice)

from backend.extras.duties import cleanup_blockers, pollers
from backend.extras.overview import extras_overview
from backend.home.paths import find_home
from cockpit.cli.main import main
from textual.app import App

home = find_home()
assert not any(extra.on for extra in extras_overview(home))
for poller in pollers():
    poller.poll(home)
for blocker in cleanup_blockers():
    blocker(home, "a")
for words in (["status"], ["doctor"], ["inbox", "note", "hello"], ["inbox", "status"]):
    main(words)

looked = []

async def look_and_leave(pilot):
    await pilot.press("down", "up")
    looked.append(True)
    pilot.app.exit()

run = App.run
App.run = lambda app, **_: run(app, headless=True, auto_pilot=look_and_leave)
main([])
open(sys.argv[1], "w").write(json.dumps([looked, network, list(sys.modules)]))
"""


def test_the_cockpit_opens_no_network_socket_and_imports_no_extras_library(fleet, tmp_path):
    (fleet.home.root / ".cockpit-home").touch()
    (fleet.home.root / ".env").write_text("UNRELATED=1\n# FMX_PAIRING_TOKEN=off\n")
    fleet.first_mate()
    fleet.task("a", "working: on it")
    leader, terminal = os.openpty()  # The app starts only on a terminal.
    with open(leader, "rb"), open(terminal, "wb"):
        argv = [sys.executable, "-P", "-c", USE_THE_COCKPIT, tmp_path / "seen"]
        subprocess.run(argv, stdin=terminal, stdout=terminal, check=True, timeout=60)
    looked, network, modules = json.loads((tmp_path / "seen").read_text())
    assert looked and not network and not LIBRARIES.intersection(modules)


@pytest.mark.parametrize(
    ("words", "how"),
    [
        (["voice"], "enabled = true under [voice]"),
        (["inbox", "say", "a.wav"], "enabled = true under [voice]"),
        (["inbox", "ask", "why?"], "under [ask]"),
        (["mail", "read"], "set FM_MAIL_USER, FM_MAIL_PASS, FM_IMAP_HOST, FM_SMTP_HOST"),
        (["mail", "status"], "set FM_MAIL_USER"),
        (["relay", "poll"], "set FMX_PAIRING_TOKEN"),
        (["lamp"], "cockpit lamp --address HOST"),
    ],
)
def test_each_says_how_to_turn_it_on(own, words, how):
    done = run(*words)
    assert done.code == 1 and " is off: " in done.err and how in done.err
    assert not any(extra.error for extra in extras_overview(own))


def test_a_bad_setting_is_that_extras_error_alone(own, configure):
    configure("[voice]\nenabeld = true\n[ask]\nagent = 'pi'")
    (own.root / ".env").write_text('A=1\n\nFM_MAIL_PASS="unclosed secret\n')
    voice, ask, mail, _, lamp = extras_overview(own)
    assert "did you mean enabled?" in voice.error and ask.on and not lamp.error
    assert ".env: line 3" in mail.error and "unclosed" not in mail.error


def test_a_firstmate_homes_records_are_shown(home):
    files = {
        ".mail-seen": "uidvalidity=9\n4\n5\n",
        "mail.check.sh": "",
        ".wake-queue": "1\t1\tcheck\tmail:9/5\tcheck: mail 5 - mail from Ann - Lunch\x1b[2J\n",
        "x-inbox/m2.json": '{"request_id": "m2", "text": "any\\nnews?"}',
        "x-poll.error": "relay returned HTTP 401\n",
        "a.meta": "x_request=m1\nx_followups=1\n",
        "public-followup/registry/pf-1": "obligation_id=pf-1\nwork_id=a\nrequest_id=m1\n",
    }
    for name, text in files.items():
        (home.state / name).parent.mkdir(parents=True, exist_ok=True)
        (home.state / name).write_text(text)
    mail, relay = extra_named(home, "mail"), extra_named(home, "relay")
    assert mail.records == (
        "armed; 2 messages announced, 1 waiting for the first mate",
        "mail 5 - mail from Ann - Lunch",
    )
    assert relay.records == (
        "the final reply of a to m1 is owed",
        "mention m2 waits: any news?",
        "a is linked to m1; follow-ups used: 1",
    )
    assert mail.activity_at and relay.error == "relay returned HTTP 401"


def test_mail_without_its_libraries_says_how_to_install_them(own, monkeypatch):
    for name in REQUIRED:
        monkeypatch.setenv(name, "127.0.0.1")
    without = "import sys; sys.modules['imapclient'] = None; import cockpit.__main__"
    argv = [sys.executable, "-P", "-c", without, "mail", "poll"]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and '".[mail]"' in done.stderr
    monkeypatch.setitem(sys.modules, "imapclient", None)
    assert '".[mail]"' in extra_named(own, "mail").error


def test_a_worker_cannot_read_the_captains_mail(own, monkeypatch):
    monkeypatch.setenv("COCKPIT_AGENT", "t1")
    assert "only the first mate may read mail" in run("mail", "read").err
