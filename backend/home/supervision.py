"""The session lock, the watcher's beacon and its lock: is anybody minding the fleet?"""

import os
from pathlib import Path
from typing import NamedTuple

from backend.core.files import first_line, modified, open_regular, read_text
from backend.core.harnesses import harness_named
from backend.core.processes import identity, is_alive, parse_pid
from backend.home.capabilities import code_root
from backend.home.fields import parse_epoch
from backend.home.paths import Home

GRACE_SECONDS = 300

_PI_EXTENSIONS = {
    ".pi-watch-extension-loaded": "fm-primary-pi-watch.ts",
    ".pi-turnend-extension-loaded": "fm-primary-turnend-guard.ts",
}


class Watcher(NamedTuple):
    needed: bool = False
    reason: str = ""
    """Why it is down: ``stale-beacon`` or ``no-watcher``. Empty when it is not."""
    beat: float | None = None
    grace: int = GRACE_SECONDS
    long_turn: bool = False
    """The beacon is stale for a good reason: the first mate's turn has outlasted the grace."""

    @property
    def down(self) -> bool:
        return bool(self.reason)


def session_lock(home: Home) -> Path:
    return home.state / ".lock"


def beacon(home: Home) -> Path:
    return home.state / ".last-watcher-beat"


def watch_lock(home: Home) -> Path:
    return home.state / ".watch.lock"


def session_pid(home: Home) -> int:
    return parse_pid(first_line(session_lock(home)))


def judge_watcher(home: Home, *, needed: bool, harness: str, mid_turn: bool, now: float) -> Watcher:
    """Give the verdict. ``harness`` is the first mate's; ``mid_turn`` is read from its pane."""
    beat = modified(beacon(home))
    grace = parse_epoch(os.environ.get("FM_GUARD_GRACE", "")) or GRACE_SECONDS
    watcher = Watcher(needed, "", beat, grace)
    if not needed:
        return watcher
    model = os.environ.get("FM_SUPERVISION_MODEL") or harness_named(harness).supervision
    if home.own:
        model = "persistent"
    if beat is None or abs(now - beat) >= grace:  # The clock may have been set back.
        if model == "autoarm" and beat is not None and _turn_explains(home, beat, mid_turn):
            return watcher._replace(long_turn=True)
        return watcher._replace(reason="stale-beacon")
    if model == "autoarm" or watcher_pid(home) or (model == "extension" and _pi_hands_over(home)):
        return watcher
    return watcher._replace(reason="no-watcher")


def watcher_pid(home: Home) -> int:
    """Return the id of the live process that holds this home's watch, or 0."""
    lock = watch_lock(home)
    pid = parse_pid(first_line(lock / "pid"))
    script = code_root(home) / "bin" / "fm-watch.sh"
    ours = (
        is_alive(pid)
        and _names(lock / "fm-home", home.root)
        and (home.own or _names(lock / "watcher-path", script))
        and first_line(lock / "pid-identity") == identity(pid)
    )
    return pid if ours else 0


def _names(record: Path, path: Path) -> bool:
    named = first_line(record)
    return named.isprintable() and os.path.realpath(named or "/") == os.path.realpath(path)


def _turn_explains(home: Home, beat: float, mid_turn: bool) -> bool:
    """Under the autoarm model the watcher runs only between turns."""
    failures = (".claude-autoarm-failure-notified", ".claude-autoarm-failure-alarmed")
    if any(os.path.exists(home.state / name) for name in failures):
        return False
    record = home.state / ".claude-autoarm-epoch"
    fields = dict(word.partition("=")[::2] for word in first_line(record).split())
    generation = first_line(home.state / ".watcher-down").split(":", 2)[-1]
    return mid_turn or (
        fields.get("outcome") == "rewake"
        and parse_pid(fields.get("session_pid", "")) == session_pid(home)
        and fields.get("recovery_generation") == generation
        and int(modified(record) or 0) >= int(beat)
    )


def _pi_hands_over(home: Home) -> bool:
    """Pi's extensions stop the watcher at each wake and start the next one themselves."""
    import hashlib

    if first_line(watch_lock(home) / "pid"):
        return False
    for marker, name in _PI_EXTENSIONS.items():
        source = open_regular(code_root(home) / ".pi" / "extensions" / name)
        if source is None:
            return False
        with source:
            loaded = [f"sha256:{hashlib.sha256(source.read()).hexdigest()}", str(session_pid(home))]
        if (read_text(home.state / marker) or "").split("\n")[:2] != loaded:
            return False
    return True
