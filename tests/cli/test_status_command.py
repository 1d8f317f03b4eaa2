import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from cockpit.cli.main import main
from tests.support.fleet import cockpit
from tests.support.waiting import until

HOSTILE = "[/] #(touch ran) #[bg=red] \x1b]0;title\x07which?"


@contextmanager
def streaming(*arguments):
    argv = [sys.executable, "-P", "-m", "cockpit", *arguments]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process.stdout
        finally:
            process.terminate()


def test_for_a_person(fleet, capsys):
    fleet.task("api", f"needs-decision: {HOSTILE}")
    fleet.task("web", "working: styling", meta={"pr": "https://h/pull/7"})
    os.mkfifo(fleet.home.data / "backlog.md")
    assert main(["status"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    for expected in (
        "1 needs you · 1 working · 1 unreadable",
        "WATCHER DOWN 2 tasks in flight · last beat never · grace 300s",
        "[/] #(touch ran) #[bg=red] which?",
        "styling PR #7",
        "backlog.md: is not a regular file",
    ):
        assert expected in text
    assert "\x1b" not in text


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(fleet, capsys, monkeypatch, no_color, coloured):
    fleet.record("api", "working: " + "long " * 40)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for name, value in {"NO_COLOR": no_color, "TERM": "xterm", "COLUMNS": "70"}.items():
        monkeypatch.setenv(name, value)
    main(["status"])
    text = capsys.readouterr().out
    assert ("\x1b[" in text) == coloured
    assert "…" in text


def test_short_survives_tmuxs_own_expansion(fleet, capsys):
    fleet.first_mate()
    fleet.task("api", "needs-decision: #{pid} #[bg=red] ##S?")
    main(["status", "--short"])
    line = capsys.readouterr().out.removesuffix("\n")
    assert line == "1 needs you (api: ♯{pid} ♯[bg=red] ♯♯S?)"
    assert fleet.server.run("display-message", "-p", line) == line


def test_follow_prints_changes(fleet):
    fleet.task("api", "working: x")
    fleet.busy("api", "busy")
    with streaming("status", "--follow") as lines:
        events = map(json.loads, lines)

        def next_of(name):
            return next(event for event in events if event["event"] == name)

        assert next(events)["tasks"][0]["turn"] == "busy"
        fleet.busy("api", "idle")
        assert next_of("idle")["id"] == "api"
        fleet.log("api", "blocked: no key")
        assert next_of("need")["need"]["summary"] == "no key"
        fleet.log("api", "resolved: here")
        assert next_of("need_cleared")["need"]["summary"] == "no key"
        fleet.home.task_file("api", "meta").unlink()
        assert next_of("task_gone")["id"] == "api"


def test_log_follow_prints_each_line_once(fleet):
    fleet.log("api", "working: one", "working: two")
    with streaming("log", "api", "-n", "1", "--follow") as lines:
        assert next(lines).endswith("api working: two\n")
        fleet.log("other", "working: elsewhere")
        fleet.log("api", "done: three")
        assert next(lines).endswith("api done: three\n")


@pytest.mark.parametrize("session", ["0", "my crew", "firstmate"])
def test_s22_any_session_name_and_base_index(fleet, capsys, session):
    fleet.agent("fm-api", session="firstmate2", shows="the wrong one")
    for option in ("base-index", "pane-base-index"):
        fleet.server.run("set", "-g", option, "1")
    fleet.session = session
    fleet.agent("fm-api-v2", shows="the wrong one")
    agent = fleet.task("api", shows="the right one")
    until(lambda: "right" in agent.screen())
    options = fleet.server.run("show", "-g")
    assert main(["peek", "api"]) == 0
    assert capsys.readouterr().out == "the right one\n"
    fleet.server.run("kill-window", "-t", agent.pane)
    assert main(["peek", "api"]) == 1
    assert "is closed" in capsys.readouterr().err
    main(["status", "--json"])
    assert json.loads(capsys.readouterr().out)["tasks"][0]["agent_state"] == "missing"
    assert fleet.server.run("show", "-g") == options


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {}])
def test_s23_no_locale_and_a_korean_session(fleet, locale):
    fleet.session = "함대"
    agent = fleet.task("api", "needs-decision: 어느 쪽?", shows="안녕하세요")
    until(agent.screen)
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("LC_", "LANG", "PYTHONUTF8"))}
    (task,) = json.loads(cockpit("status", "--json", env=kept | locale).stdout)["tasks"]
    assert (task["agent_state"], task["target"]) == ("alive", "함대:fm-api")
    assert "어느 쪽?" in cockpit("status", env=kept | locale).stdout
    assert cockpit("peek", "api", env=kept | locale).stdout == "안녕하세요\n"


@pytest.mark.parametrize(
    ("arguments", "banned"),
    [
        (["status", "--json"], {"textual", "rich", "watchfiles", "libtmux", "humanize", "tomlkit"}),
        (["status", "--short"], {"textual", "rich", "watchfiles"}),
        (["log"], {"textual", "rich"}),
        (["--help"], {"textual", "rich"}),
    ],
)
def test_commands_load_no_ui(fleet, arguments, banned):
    fleet.record("api", "working: x")
    done = cockpit(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "cockpit.cli.main" in loaded
    assert not loaded & banned
