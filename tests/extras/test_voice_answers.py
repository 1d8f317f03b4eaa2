import json

import pytest

from backend.extras.voice.questions import answer_to, topics_of
from backend.extras.voice.report import fleet_report
from tests.extras.support import run

BACKLOG = """## In flight
- [ ] cart - Rebuild the cart (repo: shop)
  A body that is never spoken.
- [ ] deal - Prepare the papers (repo: Acme-Merger)
## Queued
- [ ] later - Tidy up (repo: shop)
## Done
- [x] old - Finished long ago https://example.org/o/shop/pull/1 (merged 2026-01-01)
"""


@pytest.mark.parametrize(
    ("heard", "topics"),
    [
        ("Status.", ("status",)),
        ("Hey, what's going on?", ("status",)),
        ("Which tasks need me?", ("needs",)),
        ("Is anything waiting for me right now", ("needs",)),
        ("How many P.R.s are open, and what is queued?", ("pulls", "queued")),
        ("What are the agents working on?", ("working",)),
        ("Can you give me an update?", ("status",)),
        ("What's the status, and merge the cart.", ()),
        ("What is the status of the cart?", ()),
        ("Queue the pull request.", ()),
        ("Do the queued work.", ()),
        ("Update the backlog.", ()),
        ("Can you update the PRs?", ()),
        ("What's the status, and update the PRs.", ()),
        ("What is queued? Do all of it now.", ()),
        ("Tell me when the PR is ready.", ()),
        ("What is it?", ()),
    ],
)
def test_only_a_plain_question_is_answered_here(heard, topics):
    assert topics_of(heard) == topics


@pytest.fixture
def busy(fleet):
    (fleet.home.data / "backlog.md").write_text(BACKLOG)
    fleet.task("cart", "done: PR https://example.org/o/shop/pull/7 checks green")
    fleet.task("deal", "needs-decision: sign today?", meta={"pr": "https://example.org/o/d/pull/9"})
    return fleet


def spoken(fleet):
    return answer_to(("status",), fleet_report(fleet.snapshot()))


def test_counts_are_the_default(busy):
    assert spoken(busy) == (
        "2 things need you. 2 tasks are in flight. Workers: 1 ready, 1 with a question. "
        "1 task is queued. 2 pull requests are open. The watcher is down.",
        (),
    )
    assert not any(word in run("voice", "status").out for word in ("cart", "deal", "example"))


def test_full_scope_gives_titles_and_links_but_nothing_denied(busy):
    (busy.home.config / "voice-read-scope").write_text("\r\nFull\r\n", encoding="utf-8-sig")
    assert "Prepare the papers" in spoken(busy)[0]
    (busy.home.config / "voice-read-deny").write_text("# clients\r\n\r\n ACME-merger # hush\r\n")
    said, links = spoken(busy)
    assert "Number 7, Rebuild the cart." in said and "1 item is confidential." in said
    assert links == ("https://example.org/o/shop/pull/7",)
    printed = run("voice", "status").out
    assert json.loads(printed)["in_flight"] == 2
    for private in ("papers", "deal", "pull/9", "sign today", "never spoken", "long ago"):
        assert private not in printed + said


def test_a_scope_or_deny_list_that_cannot_be_understood_gives_nothing(busy):
    (busy.home.config / "voice-read-scope").write_text("ful\n")
    assert "must hold counts or full" in run("voice", "status").err
    (busy.home.config / "voice-read-scope").write_text("full\n")
    (busy.home.config / "voice-read-deny").write_text("acme\n", encoding="utf-16")
    done = run("voice", "status")
    assert "UTF-16" in done.err and not done.out


def test_what_cannot_be_read_is_not_an_all_clear(fleet):
    (fleet.home.data / "backlog.md").mkdir()
    assert "Some records cannot be read" in spoken(fleet)[0]
