"""A damaged home never crashes or hangs a reader, and never hides another task's question."""

import json
import os
import shutil
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.fleet.attention import mark_seen, since_you_left
from backend.fleet.entries import entry_text, entry_time
from backend.fleet.reader import FleetReader
from backend.fleet.report import status_json
from backend.fleet.search import search_fleet
from backend.fleet.survey import Surveyor
from backend.fleet.timeline import Timeline, whole_log
from backend.home.paths import home_at
from backend.tmux.runner import Tmux
from cockpit.cli.overview import print_overview, short_line

FILES = [
    *(f"state/bad.{suffix}" for suffix in ("meta", "status", "busy-state", "busy-gen")),
    *("state/.wake-queue", "state/.afk", "state/.afk-contract", "state/.lock"),
    *("state/pending-replies/0123456789abcdef", "state/inbox/1-a.note", "state/.watch.lock/pid"),
    *("state/branch-outcomes.jsonl", "state/.supervision-host-health", "config/calm"),
    *("data/backlog.md", "data/projects.md", "data/secondmates.md", "bin/fm-classify-lib.sh"),
]
FOLDERS = ["state/pending-replies", "state/inbox", "state/procevent", "data", "config"]
NO_SERVER = Tmux("/nonexistent/socket", shutil.which("tmux"))


def furnished(home):
    for name in FILES:
        (home.root / name).parent.mkdir(parents=True, exist_ok=True)
    for task_id in ("bad", "good"):
        home.task_file(task_id, "meta").write_text(f"window=s:fm-{task_id}\nharness=claude\n")
    home.task_file("good", "status").write_text("needs-decision: still seen?\n")
    home.task_file("bad", "busy-state").write_text("v1\n")
    (home.state / ".last-watcher-beat").touch()
    return home


def read_everything(home, clock=time.time):
    reader = FleetReader(home, clock)
    reader.sweep()
    survey = Surveyor(home, NO_SERVER).survey(reader.metas())
    timeline = Timeline(reader.records).refresh(reader.snapshot(survey))
    snapshot = reader.snapshot(survey)
    assert "still seen?" in [need.summary for need in snapshot.needs]
    for entries in (timeline, whole_log(home)):
        assert "still seen?" in [entry.text for entry in entries]
        assert not any("\x1b" in entry_time(entry) + entry_text(entry) for entry in entries)
    assert "good" in [hit.task for hit in search_fleet(snapshot, NO_SERVER, "still seen")]
    json.dumps(status_json(snapshot, clock()))
    print_overview(snapshot, clock())
    assert not {"#", "\x1b", "\n"} & set(short_line(snapshot))
    mark_seen(snapshot)
    assert not since_you_left(snapshot)
    return snapshot


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink(path, path)])
@pytest.mark.parametrize("name", FILES)
def test_what_is_not_a_file_is_a_problem(home, name, make):
    path = furnished(home).root / name
    path.unlink(missing_ok=True)
    make(path)
    assert any(path.name in f"{p.path} {p.reason}" for p in read_everything(home).problems)


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_that_cannot_be_listed_is_a_problem(home, name):
    shutil.rmtree(furnished(home).root / name, ignore_errors=True)
    (home.root / name).symlink_to(home.root / name)
    assert any(name in problem.path for problem in read_everything(home).problems)


@pytest.mark.parametrize("name", FILES)
def test_a_huge_line(home, name):
    (furnished(home).root / name).write_bytes(b"## Queued\n- [ ] a - " + b"(hold: \xff" * 40_000)
    read_everything(home)


WORDS = [
    *(
        "\n",
        "\n",
        "\r",
        "\0",
        "\t",
        " ",
        "=",
        ": ",
        "\x1b]0;x\x07",
        "#(x)",
        "\ufeff",
        "\udcff",
        "²",
    ),
    *("1", "999999999999", "-1", "blocked", "done", " [at=999999999999]", "[key=", "]", "[/]"),
    *("window=", "worktree=", "backend=", "remote_host=", "pr=", "kind=", "task_id=bad", "phase="),
    *(
        "created_epoch=",
        "cooldown=",
        "## Queued\n",
        "- [ ] a - ",
        "(hold: x)",
        "(hold-kind: captain)",
    ),
    *('{"seq":1,"task":[],"summary":"\\ud800","verdict":1,"epoch":1e999}', "1\t1\tsignal\t\x1b\t"),
]


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(FILES), st.lists(st.sampled_from(WORDS)).map("".join)))
def test_any_bytes_in_any_record(tmp_path_factory, contents):
    home = furnished(home_at(tmp_path_factory.mktemp("home")))
    for name, text in contents.items():
        (home.root / name).write_bytes(text.encode(errors="surrogateescape"))
    read_everything(home)


@pytest.mark.parametrize("now", [0, 1e11])
def test_a_clock_that_jumps(home, now):
    watcher = read_everything(furnished(home), lambda: now).watcher
    assert watcher.down


def test_a_clock_that_is_set_back_makes_no_old_beat_fresh_and_hides_no_waiting_note(home):
    (furnished(home).state / "inbox/1-a.note").write_text("id=1-a\n--\nhello\n")
    snapshot = read_everything(home, lambda: time.time() - 86400)
    assert snapshot.watcher.reason == "stale-beacon"
    assert "unheard" in [need.kind for need in snapshot.needs]


def test_a_home_that_is_removed_and_comes_back(home, following):
    furnished(home)
    run = following()
    shutil.rmtree(home.root)
    run.until(lambda s: not s.tasks and "the home is gone" in [p.reason for p in s.problems])
    furnished(home)
    run.until(lambda s: not s.problems and "still seen?" in [need.summary for need in s.needs])


def test_reading_writes_nothing_to_the_home(home):
    def listing():
        return {path: path.lstat().st_mtime_ns for path in home.root.rglob("*")}

    furnished(home)
    before = listing()
    read_everything(home)
    assert listing() == before
