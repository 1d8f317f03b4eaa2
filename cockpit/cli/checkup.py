"""What ``cockpit doctor`` looks at. One failing check never hides the next."""

import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from backend.core.errors import CockpitError, NoHome
from backend.core.settings import config_path, state_dir
from backend.core.text import counted
from backend.crew.charter import CHARTER, MAX_WORDS, charter_words
from backend.extras.overview import extras_overview
from backend.fleet.reader import read_fleet
from backend.fleet.snapshot import Snapshot
from backend.home.paths import Home, find_home
from backend.tmux.runner import Tmux, default_tmux
from cockpit.launch import load_options
from cockpit.wording import ago, short_path, watcher_alarm

OK, OFF, WARNING, WRONG = "ok", "off", "warning", "wrong"

_OLDEST_TMUX = (3, 2)
_INSTALL = "install it with your package manager, as in apt install {0} or brew install {0}"


class Finding(NamedTuple):
    level: str
    subject: str
    what: str
    fix: str = ""


def examine(named_home: str | None) -> Iterator[Finding]:
    tmux = default_tmux()
    yield Finding(OK, "Python", f"{platform.python_version()} at {sys.executable}")
    yield from _guarded("tmux", lambda: [_tmux(tmux)])
    yield from _programs()
    yield from _guarded("config", _config)
    try:
        home = find_home(named_home)
    except NoHome as error:
        fix = "cockpit init DIR makes a home, and cockpit demo needs none"
        yield Finding(WRONG, "home", str(error), fix)
        return
    yield from _guarded("home", lambda: _fleet(read_fleet(home, tmux), tmux))
    yield from _guarded("charter", lambda: _charter(home))
    yield from _guarded("extras", lambda: _extras(home))


def _guarded(subject: str, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    try:
        yield from check()
    except (CockpitError, OSError, subprocess.TimeoutExpired) as error:
        yield Finding(WRONG, subject, str(error))


def _tmux(tmux: Tmux) -> Finding:
    if not shutil.which(tmux.binary):
        return Finding(WRONG, "tmux", "not installed, or not on PATH", _INSTALL.format("tmux"))
    done = subprocess.run([tmux.binary, "-V"], capture_output=True, text=True, timeout=5)
    version = done.stdout.strip().removeprefix("tmux ")
    numbers = re.search(r"(\d+)\.(\d+)", version)
    if numbers and tuple(map(int, numbers.groups())) < _OLDEST_TMUX:
        return Finding(WRONG, "tmux", f"{version} is too old", "install tmux 3.2 or later")
    return Finding(OK, "tmux", f"{version} at {tmux.binary}")


def _programs() -> Iterator[Finding]:
    for name, package, use in (
        ("git", "git", "diffs need"),
        ("ps", "procps", "agents are found by"),
    ):
        if not shutil.which(name):
            yield Finding(WRONG, name, f"not on PATH, and {use} it", _INSTALL.format(package))


def _config() -> Iterator[Finding]:
    load_options()
    path = config_path()
    yield Finding(
        OK, "config", short_path(path) + ("" if path.exists() else " is absent: defaults")
    )
    nearest = next(folder for folder in (state_dir(), *state_dir().parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        what = f"{nearest} cannot be written, so drafts and messages cannot be kept"
        yield Finding(WRONG, "state", what, "mend its permissions, or set XDG_STATE_HOME")


def _fleet(snapshot: Snapshot, tmux: Tmux) -> Iterator[Finding]:
    home, server = snapshot.home, snapshot.server
    kind = "an own home" if home.own else "a firstmate home"
    tasks = counted(len(snapshot.tasks), "task")
    yield Finding(OK, "home", f"{short_path(home.root)}, {kind} with {tasks}")
    for path, reason in snapshot.problems:
        yield Finding(WRONG, "record", f"{path}: {reason}", "mend it, or move it out of the home")
    start = "run cockpit up" if home.own else "start your agent in the home, inside tmux"
    elsewhere = "if the fleet is on another server, set COCKPIT_TMUX_SOCKET to its socket"
    if server.state == "up":
        yield Finding(OK, "server", f"answers on {tmux.socket}")
    elif server.state == "silent":
        fix = "see whether the server is stopped or overloaded, or older than the tmux on PATH"
        yield Finding(WRONG, "server", server.message, fix)
    else:
        local = any(task.meta.on_local_tmux for task in snapshot.tasks.values())
        yield Finding(
            WRONG if local else WARNING, "server", server.message, f"{start}; {elsewhere}"
        )
    first_mate = snapshot.first_mate
    endpoint = first_mate.endpoint
    if endpoint.pane and not endpoint.gone:
        yield Finding(OK, "first mate", f"{endpoint.harness or 'running'} in {first_mate.target}")
    elif first_mate.lock == "live":
        fix = f"{elsewhere}; or pick its pane on the app's top row"
        yield Finding(WARNING, "first mate", "running, but its pane was not found", fix)
    else:
        what = "its session has ended" if first_mate.lock == "stale" else "not running"
        yield Finding(WRONG if snapshot.tasks else WARNING, "first mate", what, start)
    yield _watcher(snapshot)


def _watcher(snapshot: Snapshot) -> Finding:
    watcher, now = snapshot.watcher, time.time()
    if watcher.down:
        facts, fix = watcher_alarm(snapshot, now)
        return Finding(WRONG, "watcher", f"WATCHER DOWN: {facts}", fix)
    if not watcher.needed or watcher.beat is None:
        return Finding(OK, "watcher", "not needed: nothing is in flight")
    waits = ", and waits for the first mate's turn to end" * watcher.long_turn
    return Finding(OK, "watcher", f"last beat {ago(watcher.beat, now)}{waits}")


def _charter(home: Home) -> Iterator[Finding]:
    words = charter_words(home)
    if words > MAX_WORDS:
        what = f"{CHARTER} has {words:,} words, and the first mate reads them all in every session"
        fix = f"cut it to {MAX_WORDS:,}: move what is seldom needed to files that it points to"
        yield Finding(WARNING, "charter", what, fix)
    elif words:
        yield Finding(OK, "charter", f"{CHARTER} has {words:,} words")
    elif home.own:
        fix = f"run cockpit init in a scratch folder, and copy its {CHARTER} to {home.root}"
        yield Finding(WRONG, "charter", f"{CHARTER} is missing or empty", fix)


def _extras(home: Home) -> Iterator[Finding]:
    now = time.time()

    def dated(text: str, at: float | None) -> str:
        return f"{text} ({ago(at, now)})" if text and at else text

    for extra in extras_overview(home):
        activity, error = (
            dated(extra.activity, extra.activity_at),
            dated(extra.error, extra.error_at),
        )
        if extra.failing:
            yield Finding(WRONG if extra.on else WARNING, extra.name, error)
        elif extra.on:
            facts = ("on", activity, error and f"last error: {error}", *extra.records[:1])
            yield Finding(OK, extra.name, " · ".join(filter(None, facts)))
        else:
            yield Finding(OFF, extra.name, f"off; {extra.how}")
