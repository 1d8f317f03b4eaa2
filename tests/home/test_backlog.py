import base64
import calendar

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.core.files import read_text
from backend.home.away import parse_posture
from backend.home.backlog import hold_bucket, parse_backlog
from backend.home.calm import parse_calm
from backend.home.capabilities import LATEST, Rules
from backend.home.projects import parse_projects
from backend.home.secondmates import parse_secondmates

NOW = calendar.timegm((2027, 1, 20, 12, 0, 0))
HOLD = "(hold: which one) (hold-kind: captain)"
BACKLOG = f"""## In flight
- [ ] a - add search (repo: shop) (kind: ship) (since 2027-01-02)
  a body line
## Queued
- [ ] b - pick an engine blocked-by: c {HOLD}
## Done
- [x] c - audit https://h/pull/3 (merged 2027-01-03)
"""
MATES = (
    "- docs - writes; a lot (home: /h/docs; scope: docs (all); projects: a, b; added 2027-01-01)\n"
)
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "no last newline": lambda text: text.rstrip("\n"),
    "upper case": str.upper,
}


def backlog_facts(text):
    return [
        row._replace(raw="", line=0, pr_url="", title=row.title[:5]) for row in parse_backlog(text)
    ]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (backlog_facts, BACKLOG),
        (parse_projects, "- shop [direct-PR +yolo] - the shop\n- site\n"),
        (parse_secondmates, MATES),
        (parse_calm, "on\n"),
    ],
    ids=["backlog", "projects", "secondmates", "calm"],
)
def test_an_edited_file_reads_the_same(tmp_path, parse, text, saved_as):
    (tmp_path / "file").write_bytes(SAVED_AS[saved_as](text).encode())
    assert parse(text)
    assert repr(parse(read_text(tmp_path / "file"))).lower() == repr(parse(text)).lower()


@pytest.mark.parametrize(
    ("section", "rest", "august", "later"),
    [
        ("Queued", HOLD, "live", "live"),
        ("In flight", HOLD, "", "live"),
        ("Done", HOLD, "", ""),
        ("Queued", f"blocked-by: nobody {HOLD}", "blocked", "blocked"),
        ("Queued", f"{HOLD} (hold-until: 2027-01-21)", "dated", "dated"),
        ("Queued", f"{HOLD} (hold-until: 2027-01-20)", "live", "live"),
        ("Queued", f"{HOLD} (hold-until: next week)", "live", "live"),
        ("Queued", f"{HOLD}\n  Captain hold set: 2027-01-06T00:00:00Z", "live", "aged"),
        ("Queued", "(hold: upstream) (hold-kind: external)", "", ""),
    ],
)
def test_holds(section, rest, august, later):
    (row,) = parse_backlog(f"## {section}\n- [ ] a - title {rest}\n")
    assert (hold_bucket(row, NOW, Rules()), hold_bucket(row, NOW, LATEST)) == (august, later)


@given(st.text(min_size=1))
def test_an_encoded_reason_comes_back_whole(reason):
    encoded = base64.b64encode(reason.encode()).decode()
    (row,) = parse_backlog(f"## Queued\n- [ ] a - t (hold: fm-hold-v1:{encoded})\n")
    assert (row.title, row.hold_reason) == ("t", reason)


PIECES = [*"()-,: x", "hold: ", "since ", "blocked-by: ", "https://h/pull/1", "\n  ", "\n- [ ] "]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_row_can_hide_the_next(noise):
    rows = parse_backlog(f"## Queued\n- [ ] a - {noise}\n- [ ] last - title {HOLD}\n")
    assert (rows[-1].id, hold_bucket(rows[-1], NOW, LATEST)) == ("last", "live")


@pytest.mark.parametrize(
    ("flag", "contract", "posture"),
    [
        (None, None, ("present", None)),
        ("1799000000\n", None, ("away", 1799000000)),
        ("quiet\n", None, ("quiet", None)),
        (None, "version: 2\nentered_epoch: 5\nmode: quiet\nwords: -\n", ("quiet", 5)),
        (None, "version: 2\nwords:\nmode: quiet\n", ("away", None)),
    ],
)
def test_away_and_quiet(flag, contract, posture):
    assert parse_posture(flag, contract) == posture
