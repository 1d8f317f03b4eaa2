import json
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.core.errors import CockpitError
from backend.fleet import history, timeline
from backend.fleet.entries import entry_text
from backend.fleet.export import export_log
from backend.fleet.reader import FleetReader
from backend.fleet.survey import Survey
from backend.fleet.timeline import Entry, Run, Timeline, fold_runs, merged, whole_log
from backend.home import tail
from backend.home.inbox import acknowledge_note, reply_to_note, save_note
from backend.home.paths import home_at


def append(home, name, text):
    with (home.state / name).open("ab") as file:
        file.write(text if isinstance(text, bytes) else text.encode())


def looker(home):
    reader = FleetReader(home)
    followed = Timeline(reader.records)

    def look():
        reader.sweep()
        return followed.refresh(reader.snapshot(Survey()))

    return look


def texts(entries):
    return [entry_text(entry) for entry in entries]


def outcome(seq, verdict, summary, **more):
    row = {"seq": seq, "epoch": 100 + seq, "task": "a", "verdict": verdict, "summary": summary}
    return json.dumps(row | more) + "\n"


def test_logs_are_merged_by_time_and_no_time_is_invented(home):
    append(home, "a.status", "working [at=10]: one\nworking [at=09:15]: two\ndone [at=30]: five\n")
    append(home, "b.status", "working: three\nblocked [key=k]: four\n")
    os.utime(home.state / "b.status", (20, 20))
    entries = looker(home)()
    assert [(entry.task, entry.kind, entry.at) for entry in entries] == [
        ("a", "working", 10),
        ("a", "working", None),
        ("b", "working", None),
        ("b", "blocked", 20),
        ("a", "done", 30),
    ]
    assert whole_log(home) == entries
    assert texts(whole_log(home, "b")) == ["b working: three", "b blocked [k]: four"]


def test_it_is_the_same_object_until_something_happens(home):
    append(home, "a.status", "working: one\nworking: tw")
    look = looker(home)
    first = look()
    assert look() is first
    append(home, "a.status", "o\nworking: three\n")
    later = look()
    assert texts(later) == ["a working: one", "a working: two", "a working: three"]
    assert later[0].at is None
    assert later[2].at == (home.state / "a.status").stat().st_mtime


def test_a_rewritten_log_is_not_doubled_and_a_removed_one_stays(home):
    append(home, "a.status", "working: one\nworking: two\n")
    look = looker(home)
    look()
    (home.state / "a.status").write_text("failed: another\n")
    assert texts(look()) == ["a failed: another"]
    (home.state / "a.status").unlink()
    assert texts(look()) == ["a failed: another"]


def test_outcomes_latch_wakes_and_notes_show_once_each(home):
    look = looker(home)
    rows = outcome(1, "routine", "fine") + outcome(2, "routine", "hush", silent=True)
    append(home, ".branch-outcomes-tail.jsonl", rows)
    look()
    append(home, "branch-outcomes.jsonl", rows + "[]\n" + outcome(3, "captain", "look") + '{"seq')
    append(home, ".wake-queue", "200\t1\tsignal\ta.status\tsignal: /h/state/a.status\n")
    look()
    (home.state / ".wake-queue").write_text("")
    for cooldown in (60, 120, 0):
        (home.state / ".supervision-host-health").write_text(f"key=k\ncooldown={cooldown}\n")
        look()
    note = save_note(home, "mind\nthe \x1b[2Jgap", "r1")
    look()
    reply_to_note(home, note, "aye")
    acknowledge_note(home, note)
    entries = look()
    assert [text[:38] for text in texts(entries)] == [
        "⛵ a: fine",
        "⚓ [seq 3] a: look",
        "a wake: signal: a.status",
        "⛵ background supervision has paused af",
        "⛵ background supervision has recovered",
        "note to first mate: mind the gap",
        "first mate reply: aye",
    ]
    assert [entry.kind for entry in entries if entry.operational] == ["wake"]
    assert "a wake: signal: a.status" in texts(whole_log(home, "a", extra=entries))


def test_s20_calm_folds_only_routine(home):
    lines = ["working: a", "working: b", "needs-decision: tabs?", "working: c", "failed: no"]
    lines += ["working: shall I go on?", "done: PR https://h/pull/7", "waiting: odd", "working: d"]
    append(home, "a.status", "\n".join(lines) + "\n")
    entries = looker(home)()
    rows = fold_runs(entries)
    shown = [len(row.entries) if isinstance(row, Run) else row.text for row in rows]
    assert shown == [2, "tabs?", 1, "no", "shall I go on?", lines[6][6:], "waiting: odd", 1]
    assert [e for row in rows for e in getattr(row, "entries", [row])] == list(entries)


def test_messages_are_placed_by_their_time():
    def entry(at):
        return Entry(str(at), at, "a", "status", "")

    both = merged([entry(None), entry(10), entry(30)], [entry(40), entry(5), entry(20)])
    assert [each.at for each in both] == [None, 5, 10, 20, 30, 40]


def test_a_huge_log_costs_only_its_end_but_is_exported_whole(home, tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_ENTRIES", 50)
    monkeypatch.setattr(timeline, "_READ_BYTES", 4096)
    monkeypatch.setattr(history, "WHOLE_LOG_BYTES", 8192)
    append(home, "a.status", "".join(f"working: step {n}\n" for n in range(20_000)))
    look, read, blocks = looker(home), [], tail.blocks
    monkeypatch.setattr(tail, "blocks", lambda *a: (read.append(b) or b for b in blocks(*a)))
    assert [entry.text for entry in look()] == [f"step {n}" for n in range(19_950, 20_000)]
    append(home, "a.status", "done: at last\n")
    assert (len(look()), look()[-1].text) == (50, "at last")
    assert len(read[0].data) <= 4096
    assert [block.data for block in read[1:]] == [b"done: at last\n"]
    assert whole_log(home, "a")[0].kind == "gap"

    path = export_log(home, tmp_path / "log.txt")
    assert len(path.read_text().splitlines()) == 20_001
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(CockpitError, match="already exists"):
        export_log(home, path)


def test_the_follower_fills_it_after_its_first_snapshot(home, following):
    append(home, "a.status", "working: one\n")
    run = following()
    assert (run.snapshots[0].timeline, len(run.snapshots[1].timeline)) == ((), 1)
    append(home, "a.status", "done: two\n")
    run.until(lambda snapshot: texts(snapshot.timeline) == ["a working: one", "a done: two"])


PIECES = [b"working", b"done", b" [at=17]", b": ", b"x", b"\n", b"\n", b"\r", b"\xc3", b"\x1b[m"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map(b"".join), max_size=5))
def test_following_equals_reading_whole(tmp_path_factory, writes):
    home = home_at(tmp_path_factory.mktemp("home"))
    home.state.mkdir()
    look = looker(home)
    for data in writes:
        append(home, "a.status", data)
        look()
    assert texts(look()) == texts(whole_log(home))
    assert all(text.isprintable() for text in texts(look()))
