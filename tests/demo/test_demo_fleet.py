"""The demo comes up, tells its story, takes orders, and leaves nothing."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from backend.crew.throwaway import PACE_VARIABLE
from backend.demo.stage import demo_fleet
from backend.demo.wishes import wishes_in
from backend.fleet.reader import read_fleet
from backend.tmux.capture import history_text
from backend.tmux.input import NamedKey, send_keys
from backend.tmux.runner import default_tmux
from tests.crew.own import git, run
from tests.support.waiting import until


def test_the_story(monkeypatch):
    monkeypatch.setenv(PACE_VARIABLE, "0")
    before = dict(os.environ)
    with demo_fleet() as home:
        tmux = default_tmux()

        def fleet():
            return read_fleet(home, tmux)

        def needs():
            return {(need.kind, need.task) for need in fleet().needs}

        def screen(agent):
            return " ".join(history_text(tmux, fleet().endpoint(agent).pane).split())

        def shows(agent, text):
            until(lambda: text in screen(agent), lambda: screen(agent), 60)

        wanted = {("decision", "cart-api"), ("pr_ready", "dark-mode"), ("failed", "db-upgrade")}
        until(lambda: needs() >= {*wanted, ("hold", "new-prices")}, needs, 60)
        shows("first mate", "docs-mate answers: two pages do")
        shows("first mate", "FIRSTMATE_OP: v1 watcher")
        shows("image-cache", "Allow rm -rf build/thumbs?")
        shows("signup-mail", "Who should sign it, the shop or the captain?")
        until(home.report("flaky-tests").exists)
        tasks = fleet().tasks
        assert [event.key for event in tasks["cart-api"].decisions] == ["protocol"]
        assert "prefers-color-scheme" in git(tasks["dark-mode"].meta.worktree, "diff", "main")
        assert fleet().problems == () and not fleet().watcher.down

        send_keys(tmux, tasks["image-cache"].endpoint.pane, [NamedKey("Enter")])
        run("send", "cart-api", "--resolve-key", "protocol", "REST")
        run("send", "signup-mail", "the shop")
        run("send", "first-mate", "land dark-mode and clean up")
        ready = {("pr_ready", task) for task in ("image-cache", "cart-api", "signup-mail")}
        until(lambda: needs() >= ready and "dark-mode" not in fleet().tasks, needs, 60)
        assert "themeSwitch" in (home.projects / "webshop" / "web" / "header.js").read_text()
    assert dict(os.environ) == before and not home.root.parent.exists()


def test_kill_9_leaves_no_process_and_no_file():
    program = (
        "from backend.demo.stage import demo_fleet\n"
        "with demo_fleet() as home: print(home.root.parent, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", "-c", program], **pipes) as demo:
        folder = Path(demo.stdout.readline().strip())

        def running():
            everyone = psutil.process_iter(["cmdline", "environ"])
            return [p for p in everyone if str(folder) in str(p.info)]

        assert len(running()) > 5
        demo.kill()
    until(lambda: not running(), running)
    assert not folder.exists()


@pytest.mark.parametrize(
    ("words", "kinds"),
    [
        ("ahoy! add my project from /x/y as a local-only project called tally.", "project"),
        ('write a script that prints "land ho", then land it and clean up', "ship land cleanup"),
        ("add a footer, but do not land it until I say so", "ship"),
        ("look into the slow search", "scout"),
        ("tell cart-api to use REST", "steer"),
        ("It needs a title too. Please pass that on.", "steer"),
        ("Build it, and land it. Use the same worker.", "promote land"),
        ("don't merge anything yet", ""),
        ("how are we doing?", "status"),
    ],
)
def test_plain_requests(words, kinds):
    assert [wish.kind for wish in wishes_in(words)] == kinds.split()
