import os

import pytest

from backend.core.processes import identity
from backend.extras.relay.settings import is_paired
from backend.home.capabilities import LATEST, Rules, rules_of
from backend.home.supervision import beacon, judge_watcher, watch_lock

BEAT = 1_799_000_000


def verdict(home, harness, age, *, needed=True, mid_turn=False):
    if age is not None:
        beacon(home).touch()
        os.utime(beacon(home), (BEAT, BEAT))
    now = BEAT + (age or 0)
    return judge_watcher(home, needed=needed, harness=harness, mid_turn=mid_turn, now=now).reason


@pytest.mark.parametrize(
    ("harness", "age", "options", "reason"),
    [
        ("claude", None, {"needed": False}, ""),
        ("claude", None, {}, "stale-beacon"),
        ("claude", 299, {}, ""),
        ("claude", 300, {}, "stale-beacon"),
        ("claude", 900, {"mid_turn": True}, ""),
        ("codex", 900, {"mid_turn": True}, "stale-beacon"),
        ("codex", 5, {}, "no-watcher"),
        ("pi", 5, {}, "no-watcher"),
    ],
)
def test_watcher_down(home, harness, age, options, reason):
    assert verdict(home, harness, age, **options) == reason


@pytest.mark.parametrize("wrong", [None, "pid", "pid-identity", "fm-home", "watcher-path"])
def test_only_this_homes_live_watcher_counts(home, wrong):
    watch_lock(home).mkdir()
    for name, value in {
        "pid": os.getpid(),
        "pid-identity": identity(os.getpid()),
        "fm-home": home.root,
        "watcher-path": home.root / "bin" / "fm-watch.sh",
    }.items():
        (watch_lock(home) / name).write_text("2147483646\n" if name == wrong else f"{value}\n")
    assert verdict(home, "codex", 5) == ("no-watcher" if wrong else "")


def test_a_long_claude_turn_is_healthy_by_its_records_until_a_failure(home):
    (home.state / ".lock").write_text("77\n")
    (home.state / ".watcher-down").write_text("announced:handling:g1\n")
    epoch = home.state / ".claude-autoarm-epoch"
    epoch.write_text("outcome=rewake session_pid=77 recovery_generation=g1\n")
    os.utime(epoch, (BEAT + 1, BEAT + 1))
    assert verdict(home, "claude", 900) == ""
    (home.state / ".claude-autoarm-failure-notified").touch()
    assert verdict(home, "claude", 900, mid_turn=True) == "stale-beacon"


def test_a_later_home_is_known_by_its_scripts(home):
    assert rules_of(home) == Rules()
    (home.root / "bin").mkdir()
    (home.root / "bin/fm-classify-lib.sh").write_text("status_line_at_epoch done:ship")
    (home.root / "bin/fm-fleet-snapshot.sh").write_text("hold_bucket")
    (home.root / "bin/fm-supervision-lib.sh").write_text("check-trust")
    assert rules_of(home) == LATEST


@pytest.mark.parametrize(
    ("name", "text", "needed"),
    [
        ("state/.mail-armed", "", True),
        (".env", '\ufeffA=1\r\nexport fmx_pairing_token = "abc"\r\n', True),
        (".env", 'FMX_PAIRING_TOKEN=abc\nFMX_PAIRING_TOKEN=""\n# FMX_PAIRING_TOKEN=abc\n', False),
    ],
)
def test_an_own_homes_mail_and_relay_need_its_watcher(fleet, home, name, text, needed):
    (home.root / name).write_text(text)
    assert not fleet.snapshot().watcher.needed  # Firstmate arms its own, under other names.
    (home.root / ".cockpit-home").write_text("cockpit-home v1\n")
    assert fleet.snapshot().watcher.down == needed
    assert is_paired(home) == (needed and name == ".env")
