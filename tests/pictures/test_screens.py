"""A picture of every screen, in snapshots/. Look at a changed one before you accept it."""

import json
import os
import threading
import time
from functools import partial
from unittest.mock import create_autospec

import pytest

from backend.extras.voice.talk import Voice
from backend.fleet import follow
from backend.fleet.reader import FleetReader
from backend.fleet.recap import mark_seen
from backend.home.paths import home_at
from backend.home.replies import replies_dir
from backend.send import journal, orders
from backend.send.receipt import Receipt
from cockpit.app import CockpitApp
from cockpit.launch import load_options
from cockpit.paint.canvas import Canvas
from cockpit.paint.lines import text_of
from cockpit.source import FleetSource
from tests.crew.own import commit, git, make_repository, plain_git
from tests.support.waiting import eventually
from themes import load_theme

__all__ = ["plain_git"]

NOW = 1_799_150_400
SMALL, WIDE, HUGE = (80, 24), (132, 38), (250, 70)
RULE = "\x1b[90m" + "─" * 76 + "\x1b[m"
COMPOSER = f"\r\n\r\n{RULE}\r\n❯ \r\n{RULE}\x1b[A\x1b[3G"
BRIDGE = (
    "\x1b[90m> Fix the login timeout, and give the cart an API.\x1b[m\r\n\r\n"
    "\x1b[32m●\x1b[m \x1b[1mBash\x1b[m(bin/fm-spawn.sh login-fix)\r\n\r\n"
    "● Both are under way, captain.\r\n\r\n"
    "\x1b[90m> FIRSTMATE_OP: v1 watcher: signal: cart-api.status\r\n"
    "  Drain the wake queue first.\x1b[m\r\n\r\n"
    "● cart-api asks whether to use REST or gRPC."
)
CART = "● REST suits the web client. gRPC is leaner, but needs a proxy."
REPORT = """# Why the test is flaky

It **sleeps** and hopes:

```py
time.sleep(0.1)  # Enough?
```

- Wait for `paid`.
- Drop the retry.
"""
BACKLOG = """## In flight
- [ ] cart-api - Give the cart an API (repo: shop) (kind: ship)
- [ ] login-fix - Fix the login timeout (repo: shop) (kind: ship)
## Queued
- [ ] saved-carts - Save carts between visits blocked-by: cart-api (repo: shop)
## Done
- [x] fonts - Subset the fonts (repo: shop) (merged 2027-01-04)
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    made = home_at(tmp_path / "firstmate")
    for folder in (made.state, made.data, made.config):
        folder.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    monkeypatch.setattr(follow, "FleetReader", partial(FleetReader, clock=lambda: NOW))
    yield made
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def crew(fleet, plain_git, tmp_path, monkeypatch):
    home, fleet.size = fleet.home, (78, 16)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_DATE", f"{NOW} +0000")
    shop = make_repository(tmp_path / "shop")
    commit(shop, "theme.py", 'def colours(user):\n    return LIGHT\n\n\nLIGHT = {"ink": "#111"}\n')
    git(shop, "switch", "-qc", "fm/dark-mode")
    dark = (
        'def colours(user):\n    return DARK if user.dark else LIGHT\n\n\nDARK = {"ink": "#eee"}\n'
    )
    commit(shop, "theme.py", dark + 'LIGHT = {"ink": "#111"}\n')
    fleet.first_mate(shows=BRIDGE + COMPOSER)
    mark_seen(fleet.snapshot(), NOW - 3600)
    for name, minutes, line, meta in [
        ("cart-api", 4, "needs-decision [key=api]: REST or gRPC for the cart?", {}),
        (
            "dark-mode",
            12,
            "done: PR https://example.com/shop/pull/7 checks green",
            {"worktree": shop},
        ),
        ("docs-mate", 30, "working: reading the guides", {"kind": "secondmate"}),
        ("flaky-test", 21, "done: the test sleeps and hopes", {"kind": "scout"}),
        ("login-fix", 2, "working: reproducing the timeout", {}),
    ]:
        said = CART if name == "cart-api" else f"● {line.partition(': ')[2]}"
        fleet.task(name, line, meta=meta, shows=said + COMPOSER)
        for suffix in ("status", "meta"):
            os.utime(home.task_file(name, suffix), (NOW - 60 * minutes,) * 2)
    fleet.busy("login-fix", "busy", at=NOW - 120)
    os.utime(home.state / ".last-watcher-beat", (NOW - 4,) * 2)
    (home.data / "backlog.md").write_text(BACKLOG)
    home.report("flaky-test").parent.mkdir()
    home.report("flaky-test").write_text(REPORT)
    outcome = {"seq": 3, "epoch": NOW - 200, "task": "login-fix", "verdict": "routine"}
    outcome["summary"] = "still on course"
    (home.state / "branch-outcomes.jsonl").write_text(json.dumps(outcome) + "\n")
    replies_dir(home).mkdir()
    (replies_dir(home) / ("ab" * 8)).write_text(
        "task_id=docs-mate\nphase=awaiting_report\nrequest_summary=Which pages are stale?\n"
        f"created_epoch={NOW - 60}\ndelivered_epoch={NOW - 60}\n"
    )
    sent = orders.message("login-fix", "Check the refresh token too.")
    journal.save_order(home, sent._replace(id="0" * 22, at=NOW - 90, receipt=Receipt("delivered")))
    return fleet


def shown(app):
    canvases = app.screen.query(Canvas)
    return "\n".join(
        text_of(line) for canvas in canvases if canvas.display for line in canvas.lines
    )


@pytest.fixture
def picture(snap_compare, home, tmux):
    def take(keys, awaited, size=WIDE, theme="dark", *, has_home=True, **settings):
        options = load_options()
        options = options._replace(
            settings=options.settings._replace(reduced_motion=True, **settings),
            theme=load_theme(theme),
            clock=lambda: NOW,
        )
        app = CockpitApp(options, FleetSource(home, tmux) if has_home else None)

        async def arrange(pilot):
            deck = app.deck
            if has_home:
                await eventually(
                    lambda: deck.lookout.news and deck.orders and deck.log_panel.entries[2:]
                )
                if "SINCE" not in awaited and keys != "S":
                    deck.lookout.dismiss_news()
                await pilot.pause()
            for key in keys.split():  # Behind a dialog, a pane stays as it was last drawn.
                await eventually(lambda: not deck.pane.pane or deck.pane.viewport.live)
                await pilot.press(key)
            await eventually(
                lambda: all(w in shown(app) for w in awaited.split("|")), lambda: shown(app)
            )
            await eventually(lambda: not deck.pane.pane or deck.pane.viewport.live)
            if deck.direct.route:
                await eventually(lambda: deck.pane.viewport.live[1:3] == deck.pane.inner_size)
            await eventually(lambda: all(t.name != "background" for t in threading.enumerate()))
            await pilot.pause()

        return snap_compare(app, terminal_size=size, run_before=arrange)

    return take


@pytest.mark.parametrize(
    ("size", "theme"),
    [
        pytest.param(SMALL, "dark", id="small-dark"),
        pytest.param(SMALL, "light", id="small-light"),
        pytest.param(WIDE, "dark", id="wide-dark"),
        pytest.param(WIDE, "light", id="wide-light"),
        pytest.param(WIDE, "high-contrast", id="wide-high-contrast"),
        pytest.param(WIDE, "terminal", id="wide-terminal"),
        pytest.param(HUGE, "dark", id="huge-dark"),
    ],
)
def test_main(crew, picture, size, theme):
    assert picture("", "Both are under way|Sent", size, theme)


SCREENS = {
    "typing-to-the-first-mate": ("enter", "DIRECT", SMALL),
    "typing-to-a-worker": ("down enter", "DIRECT|needs a proxy", WIDE),
    "answer": ("space a R E S T", "<U+2063>REST|needs a proxy", WIDE),
    "message": ("down m / t m p / x", "put a word first|proxy", SMALL),
    "note": ("n", "NOTE", SMALL),
    "merge": ("space space M", "Merge dark-mode?", SMALL),
    "diff": ("space space d", "DARK", WIDE),
    "report": ("down down down down r", "Drop the retry", SMALL),
    "log": ("l", "following", WIDE),
    "find": ("slash c a r t", "found", WIDE),
    "wall": ("W", "reproducing|reading the guides|under way", WIDE),
    "backlog": ("B", "Queued", SMALL),
    "sent": ("N", "refresh token", SMALL),
    "since-you-left": ("S", "Finished", SMALL),
    "help": ("question_mark", "Keys", WIDE),
    "palette": ("ctrl+p", "Actions", SMALL),
    "themes": ("T", "terminal", SMALL),
    "extras": ("E", "lamp", WIDE),
    "checks": ("C", "Event sources", SMALL),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(crew, picture, name):
    assert picture(*SCREENS[name])


@pytest.mark.parametrize("size", [SMALL, WIDE], ids=["small", "wide"])
def test_voice(crew, picture, monkeypatch, size):
    voice = create_autospec(Voice, instance=True)
    monkeypatch.setattr("cockpit.flows.extras._voice_of", lambda _: voice)
    assert picture("v", "● Listening", size)


def test_calm(crew, picture):
    (crew.home.config / "calm").write_text("on\n")
    assert picture("", "2 operational rows")


def test_alarms(crew, picture):
    os.utime(crew.home.state / ".last-watcher-beat", (NOW - 900,) * 2)
    assert picture("", "SINCE|WATCHER DOWN|under way", SMALL)


def test_ascii(crew, picture):
    assert picture("", "under way", SMALL, ascii=True)


def test_no_home(picture):
    assert picture("", "cockpit demo", SMALL, has_home=False)
