import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.core.errors import Unreadable
from backend.home.capabilities import LATEST, Rules
from backend.home.status import StatusReader, open_decisions
from backend.home.status_line import parse_event
from backend.home.tail import MAX_LINE_BYTES
from tests.support.fleet import RECORDINGS

VECTORS = json.loads((RECORDINGS / "status-vectors.json").read_bytes())["cases"]
AUGUST = Rules()


def read(tmp_path, data, rules=AUGUST):
    path = tmp_path / "t.status"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return StatusReader(path, rules).read()


def keys(log, kind="ship", rules=AUGUST):
    return [event.key for event in open_decisions(log, kind, rules)]


@pytest.mark.parametrize("saved_as", ["lf", "crlf-bom"])
@pytest.mark.parametrize("case", VECTORS, ids=lambda case: case["name"])
def test_vector(case, saved_as, tmp_path):
    text = case["log"] if saved_as == "lf" else "\ufeff" + case["log"].replace("\n", "\r\n")
    log = read(tmp_path, text)
    found = [{"key": e.key, "verb": e.verb, "summary": e.note} for e in log.decisions()]
    assert found == case["open"]
    last = log.last
    assert (last.raw, last.verb, last.note, last.captain_relevant) == (
        case["last_line"],
        case["last_verb"],
        case["last_note"],
        case["captain_relevant"],
    )


@pytest.mark.parametrize(
    ("line", "verb", "key", "note", "at"),
    [
        (
            "blocked [key=db] [at=1799000000]: no password",
            "blocked",
            "db",
            "no password",
            1799000000,
        ),
        ("blocked [at=1799000000] [key=db]: x", "blocked", "db", "x", 1799000000),
        ("blocked [at=09:15] [key=db]: x", "blocked", "db", "x", None),
        ("done [at=<epoch>]: x", "done", "default", "x", None),
        ("done [at=1] [at=2]: x", "done", "default", "x", None),
        ("done [at=0123]: x", "done", "default", "x", None),
        ("done: seen [at=12]", "done", "default", "seen [at=12]", None),
        ("needs-decision corr=0123456789abcdef [key=a]: q", "needs-decision", "a", "q", None),
    ],
)
def test_later_lines(line, verb, key, note, at):
    event = parse_event(line, stamped=True)
    assert (event.verb, event.key, event.note, event.at) == (verb, key, note, at)


def test_later_homes_pass_over_prose(tmp_path):
    text = "done: shipped\nSee the notes: they are long\nhttps://example.com/x\n"
    assert read(tmp_path, text, LATEST).last.verb == "done"
    assert read(tmp_path, text + "waiting: x\n", LATEST).last.verb == "waiting"
    assert read(tmp_path, "Just prose\nMore prose\n", LATEST).last.raw == "More prose"


def test_finishing_closes_decisions_only_for_later_ships_and_scouts(tmp_path):
    log = read(tmp_path, "blocked [key=a]: q\ndone: x\nblocked [key=b]: q\n", LATEST)
    assert keys(log, "ship", LATEST) == keys(log, "scout", LATEST) == ["b"]
    assert keys(log, "secondmate", LATEST) == keys(log, "", LATEST) == keys(log) == ["a", "b"]


def test_a_pause_stands_until_its_own_key_is_resolved(tmp_path):
    paused = "paused [key=ci]: waiting\nresolved [key=other]: ok\n"
    assert read(tmp_path, paused, LATEST).standing_pause.note == "waiting"
    assert read(tmp_path, paused + "resolved [key=ci]: ok\n", LATEST).standing_pause is None
    assert read(tmp_path, paused + "working: again\n", LATEST).standing_pause is None


PIECES = st.sampled_from(
    [
        *("needs-decision", "blocked", "resolved", "done", "paused", "working", "Prose"),
        *(" [key=a]", " [key=b]", " [at=17]", " [at=1:2]", ": ", "é", " ", "\r", "\n", "\n", "\n"),
        *(" corr=0123456789abcdef", "https://h/pull/", "7"),
    ]
)


@given(st.lists(PIECES, max_size=40), st.lists(st.integers(0, 300), max_size=6), st.booleans())
def test_reading_in_pieces_equals_reading_whole(tmp_path_factory, pieces, cuts, later):
    path, rules = tmp_path_factory.mktemp("log") / "t.status", LATEST if later else AUGUST
    data, reader, written = "".join(pieces).encode(), StatusReader(path, rules), 0
    for cut in [*sorted(cuts), len(data)]:
        with path.open("ab") as file:
            written += file.write(data[written:cut])
        followed = reader.read()
    whole = StatusReader(path, rules).read()
    assert (followed, followed.decisions()) == (whole, whole.decisions())


def test_a_log_that_is_truncated_or_replaced_is_read_afresh(tmp_path):
    path = tmp_path / "t.status"
    reader = StatusReader(path, AUGUST)
    for key in ("first", "other", "x", "much-longer-than-before"):
        path.write_text(f"blocked [key={key}]: q\n")
        assert keys(reader.read()) == [key]


def test_damage_hides_no_other_line(tmp_path):
    huge = b"blocked [key=big]: " + b"x" * (3 << 20) + b"\n"
    log = read(tmp_path, b"\xff\xfe\x00junk\n" + huge + b"blocked [key=a]: caf\xe9\n")
    assert keys(log) == ["big", "a"]
    assert len(log.decisions()[0].raw) == MAX_LINE_BYTES


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink(path, path)])
def test_what_is_not_a_file_is_refused_at_once(tmp_path, make):
    make(tmp_path / "t.status")
    with pytest.raises(Unreadable):
        StatusReader(tmp_path / "t.status", AUGUST).read()
